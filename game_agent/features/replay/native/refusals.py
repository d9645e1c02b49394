"""In a replay that has a supervisor: who may be to blame for a call, and what follows from a refused one."""

import _signal  # type: ignore[import-not-found]
import os
from contextlib import suppress
from threading import get_ident, get_native_id
from time import sleep
from types import FrameType

from ....runtime.cpython.supervision import CULPRITS_BYTES, board
from ....runtime.limits import explain
from ....runtime.patcher import Patcher
from ....runtime.settings import settings
from ....runtime.threads import InAgent, in_agent
from ....world.gate import gate
from ....world.signals import SearchingHandler
from ....world.sources.signals import is_games_turn
from ....world.ticks import ticks
from .doors import WITH_WINDOWS
from .effects import DEVICES, FILES, NETWORK, REFUSABLE, SERVICES, SOUND, UNKNOWN

_NAP_SECONDS, _MOST_NAPS = 0.01, 100
_SURVIVABLE = FILES, SOUND, DEVICES, SERVICES  # code expects these to fail at times, and the checks go on


def cure_for(*names: str) -> str:
    quoted = ", ".join(f'"{name}"' for name in names)
    return f"if it may run again, add {quoted} to `allow-native` in [tool.hitstop]"


def is_looking_on() -> bool:
    """This thread runs an expression or a finalizer, which gets an error where the game would depart."""
    lane = gate.lanes.get(get_ident())
    return bool((get_ident() in in_agent or (lane and lane.is_aside)) and not (lane and lane.acts_for_user))


class Refusals(SearchingHandler):
    def __init__(self) -> None:
        self.is_rehearsal = False  # of a retry, in which each of these calls would happen
        self._effects: dict[str, str] = {}  # that the game's native code might have, by its name
        self._departure = ""

    def listen(self, patcher: Patcher) -> None:
        _signal.signal(_signal.SIGURG, self)
        _signal.siginterrupt(_signal.SIGURG, False)
        patcher.listen(ticks.ended, self.depart_if_due)
        for package in WITH_WINDOWS:
            patcher.after_import(package, lambda _: setattr(board, "has_engine", True))

    def suspect(self, name: str, effect: str) -> None:
        if name not in self._effects or _rank(effect) > _rank(self._effects[name]):
            self._effects[name] = effect
            waiting = [it for it in self._culprits(NETWORK) if not settings.allows_native(it)]
            board.culprits = os.fsencode("\n".join(waiting))[:CULPRITS_BYTES]
            board.has_culprits = True

    def handle(self, number: int, frame: FrameType | None) -> bool:
        is_onlooker = is_looking_on()
        is_here = self._read(get_native_id() if is_onlooker and not self.is_rehearsal else 0)
        if not is_onlooker and (is_here or (frame and is_games_turn(frame))):
            self.depart_if_due()
        return False

    def depart_if_due(self) -> None:
        """A call of another thread's waits for this, if the main one is in a reading."""
        if board.has_refusals:
            self._read(0)
        if self._departure and gate.tape:
            why, self._departure = self._departure, ""
            gate.tape.give_up(why)

    def _read(self, onlooker: int) -> bool:
        """True if a call of this thread's ends the replay."""
        board.has_refusals, is_here = False, False
        with InAgent():
            for kind, refusal in zip(REFUSABLE, board.refusals, strict=True):
                thread, _, detail = refusal.value.decode(errors="replace").partition(" ")
                if thread:
                    refusal.value = b""
                    is_own = int(thread) == get_native_id()
                    is_here |= self._note(kind, detail, is_own, int(thread) == onlooker) and is_own
        return is_here

    def _note(self, kind: str, detail: str, is_own: bool, is_onlookers: bool) -> bool:
        names = [it for it in self._culprits(kind) if not settings.allows_native(it)]
        what = f"native code tries to {kind} ({detail}){'' if is_own else ' on another thread'}"
        cure = f"; {cure_for(*names)}" if names and (self.is_rehearsal or kind != FILES) else ""
        is_survivable = kind == SERVICES if self.is_rehearsal else kind in _SURVIVABLE
        ends = bool(names) and not (is_survivable or is_onlookers)
        if ends:
            self._departure = self._departure or what + cure
        if not (ends and is_own):
            explain(f"{what}, which fails in a replay{cure}")
        return ends

    def _culprits(self, kind: str) -> list[str]:
        """The kernel does not tell whose call it is, so these are all that are the most likely."""
        if kind == FILES:  # a library that sends may also write, so a rehearsal needs every one allowed
            return list(self._effects)
        most = max(map(_rank, self._effects.values()), default=0)
        return [name for name, effect in self._effects.items() if _rank(effect) == most]


def await_native_threads() -> None:
    """One may have been given something to send, and not have come to it yet."""
    with InAgent():
        for _ in range(_MOST_NAPS if board.supervisor else 0):
            if not any(map(_is_running, set(map(int, os.listdir("/proc/self/task"))) - {get_native_id()})):
                os.utime(gate.folder)  # the supervisor answers in order
                return
            sleep(_NAP_SECONDS)


def _is_running(thread: int) -> bool:
    with suppress(OSError), open(f"/proc/self/task/{thread}/stat", "rb") as status:
        return status.read().rpartition(b") ")[2].startswith((b"R", b"D"))
    return False


def _rank(effect: str) -> int:
    return 0 if effect.startswith(FILES) else 1 if effect.startswith(UNKNOWN) else 2


refusals = Refusals()
