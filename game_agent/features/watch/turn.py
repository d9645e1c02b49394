"""Threads take turns at a watched write and the look after it, so that each change has its own `old`."""

from contextlib import suppress
from itertools import takewhile
from threading import get_ident
from types import FrameType

from ...inspection.attributes import address_of
from ...runtime import forks
from ...runtime.faults import as_game
from ...runtime.glimpses import glimpses
from ...runtime.hooks import Hook
from ...runtime.threads import InAgent, is_agent_frame, stack_of

_SECONDS_A_TRY = 0.02
_MOST_TRIES = 150  # for a write that waits in native code
_STUCK = 0, 0


class Turn:
    def __init__(self) -> None:
        self.skipped: Hook[[]] = Hook()  # by this thread, which is about to write
        self._lock = forks.new_lock()
        self._holder: tuple[int, int] | None = None  # its thread and its writer's frame

    @property
    def thread(self) -> int:
        """Whose it is, or 0."""
        return holder[0] if (holder := self._holder) else 0

    def take(self, writer: FrameType) -> None:
        """It never waits for the game's code, such as a setter, which may in turn wait for this thread."""
        if self.thread == get_ident():
            return
        if self._lock.acquire(False) or self._wait():
            self._holder = get_ident(), address_of(writer)
        else:
            self.skipped()

    def leave(self) -> None:
        if self.thread == get_ident():
            self._holder = None
        with suppress(RuntimeError):  # it has left already, or has gone without
            self._lock.release()

    def _wait(self) -> bool:
        with InAgent():
            for _ in range(_MOST_TRIES):
                if (holder := self._holder) == _STUCK or (holder and _runs_the_game(*holder)):
                    return False
                if self._lock.acquire(timeout=_SECONDS_A_TRY):
                    return True
            self._holder = _STUCK
        return False


def _runs_the_game(thread: int, writer: int) -> bool:
    calls = takewhile(lambda frame: frame.address != writer, stack_of(glimpses().get(thread)))
    return any(it.f_back and it.f_back.f_code is as_game.__code__ and not is_agent_frame(it) for it in calls)
