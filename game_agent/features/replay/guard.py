"""A replay's second line of defence: an effect that no source has stood in for does not happen."""

import errno
import sys
from functools import partial
from threading import get_ident
from types import FrameType
from typing import NoReturn

from ...runtime import audit, faults
from ...runtime.cpython.supervision import board
from ...runtime.patcher import Patcher
from ...runtime.threads import agent_threads, is_agent_frame
from ...world import gate as gate_module
from ...world.gate import gate
from ...world.retry import really
from ...world.source import Call
from ...world.sources.machine import harmless
from .file_guard import FileChanges
from .native.guard import NativeGuard
from .native.refusals import is_looking_on, refusals

_EFFECTS = {
    "use the network": (
        "socket.bind socket.connect socket.sendto socket.sendmsg socket.getaddrinfo socket.gethostbyname "
        "socket.gethostbyaddr socket.getnameinfo socket.sethostname"
    ),
    "start a program": (
        "subprocess.Popen _posixsubprocess.fork_exec _winapi.CreateProcess os.system os.posix_spawn os.spawn "
        "os.exec os.fork os.forkpty os.startfile webbrowser.open"
    ),
    "signal a program": "os.kill os.killpg _winapi.TerminateProcess",
    "open a file or a pipe": "_winapi.CreateFile _winapi.CreateNamedPipe",
    "change the system": (
        "syslog.syslog winreg.CreateKey winreg.SetValue winreg.DeleteKey winreg.DeleteValue "
        "winreg.LoadKey winreg.SaveKey winreg.DisableReflectionKey winreg.EnableReflectionKey"
    ),
}
# These only pass the game's call on, or stand in for it.
_GO_BETWEENS = (str(gate_module.__package__), str(__package__), faults.__name__, audit.__name__)
_OWN_WORK = f"{__package__}.past."  # such as a checkpoint, whose folder is beside the replay's
_TRUSTED = harmless.__code__, really.__code__


def install_guard(patcher: Patcher) -> None:
    """Before any source is declared."""
    for effect, events in _EFFECTS.items():
        for event in events.split():
            _listen(patcher, event, partial(on_effect, f"{effect} ({event})"))
    writes, native = FileChanges(on_effect), NativeGuard(_refuse)
    for event, listener in (writes.listeners() | native.listeners()).items():
        _listen(patcher, event, listener)
    writes.watch_openers(patcher)
    native.watch_doors(patcher)
    if board.supervisor and not gate.retry:  # an escort ends a retry by itself
        refusals.listen(patcher)
    native.tell_of_earlier_code()


def _listen(patcher: Patcher, event: str, listener: Call) -> None:
    audit.listen(event, listener)  # not through the patcher, which would keep its error from the game
    patcher.on_undo(partial(audit.forget, event, listener))


def on_effect(effect: str, *arguments: object) -> None:
    if gate.tape and _is_games(sys._getframe()):
        _refuse(f"the game is about to {effect} in a way that was not recorded", effect)


def _refuse(departure: str, effect: str) -> NoReturn:
    if (tape := gate.tape) and not is_looking_on():
        tape.give_up(departure)
    raise OSError(errno.EPERM, f"a replay has no effect, so it does not {effect}")


def _is_games(frame: FrameType | None) -> bool:
    """The nearest frame that is neither a library's nor a go-between decides."""
    passes_on = False
    while frame:
        name = str(frame.f_globals.get("__name__"))
        if frame.f_code in _TRUSTED:
            return False
        if name == faults.__name__ and frame.f_code.co_name in ("call_original", "as_game"):
            passes_on = True
        elif not is_agent_frame(frame):
            if gate.callers.is_games(frame.f_globals):
                return True
            passes_on = False
        elif not passes_on and (name.startswith(_OWN_WORK) or not name.startswith(_GO_BETWEENS)):
            return False
        frame = frame.f_back
    return get_ident() not in agent_threads
