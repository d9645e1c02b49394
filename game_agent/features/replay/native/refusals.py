"""In a replay that has a supervisor: who may be to blame for a call, and what follows from a refused one."""

import _signal  # type: ignore[import-not-found]
import os
from threading import get_ident, get_native_id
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
from .effects import DEVICES, FILES, NETWORK, REFUSABLE, SERVICES, SOUND, UNKNOWN

_SURVIVABLE = FILES, SOUND, DEVICES, SERVICES  # code expects these to fail at times, and the checks go on
_NO_PTRACE = "a retry holds that back through `ptrace`, which a sandbox forbids or another debugger is using"


def cure_for(*names: str) -> str:
    quoted = ", ".join(f'"{name}"' for name in names)
    cure = f"if it may run again, add {quoted} to `allow-native` in [tool.hitstop]"
    return f"{_NO_PTRACE}; allow `ptrace`, or {cure}" if refusals.is_ptrace_forbidden else cure


def describe_attempt(kind: str, detail: str, *, is_own: bool) -> str:
    return f"native code tries to {kind} ({detail}){'' if is_own else ' on another thread'}"


def is_looking_on() -> bool:
    """This thread runs an expression or a finalizer, which gets an error where the game would depart."""
    lane = gate.lanes.get(get_ident())
    return bool((get_ident() in in_agent or (lane and lane.is_aside)) and not (lane and lane.acts_for_user))


class Refusals(SearchingHandler):
    def __init__(self) -> None:
        self.is_rehearsal = False  # of a retry, in which each of these calls would happen
        self.is_ptrace_forbidden = False  # so this retry has no escort
        self._effects: dict[str, str] = {}  # that the game's native code might have, by its name
        self._departure = ""

    def listen(self, patcher: Patcher) -> None:
        _signal.signal(_signal.SIGURG, self)
        _signal.siginterrupt(_signal.SIGURG, False)
        patcher.listen(ticks.ended, self.depart_if_due)

    def suspect(self, name: str, effect: str) -> None:
        if name not in self._effects or _rank(effect) > _rank(self._effects[name]):
            self._effects[name] = effect
            board.culprits, board.writers = (
                os.fsencode("\n".join(self._culprits(kind)))[:CULPRITS_BYTES] for kind in (NETWORK, FILES)
            )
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
        names = self._culprits(kind)
        what = describe_attempt(kind, detail, is_own=is_own)
        cure = f"; {cure_for(*names)}" if names and (self.is_rehearsal or kind != FILES) else ""
        is_survivable = kind == SERVICES if self.is_rehearsal else kind in _SURVIVABLE
        ends = bool(names) and not (is_survivable or is_onlookers)
        if ends:
            self._departure = self._departure or what + cure
        if not (ends and is_own):
            explain(f"{what}, which fails in a replay{cure}")
        return ends

    def _culprits(self, kind: str) -> list[str]:
        """The kernel does not tell whose call it is, so these are the most likely, less those allowed.

        A library that sends may also write, so any may be to blame for a file.
        """
        least = 0 if kind == FILES else max(map(_rank, self._effects.values()), default=0)
        likely = (name for name, effect in self._effects.items() if _rank(effect) >= least)
        return [name for name in likely if not settings.allows_native(name)]


def _rank(effect: str) -> int:
    return 0 if effect.startswith(FILES) else 1 if effect.startswith(UNKNOWN) else 2


refusals = Refusals()
