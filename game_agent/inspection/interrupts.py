"""Ending the game's code on another thread, and the one watchdog that says when."""

import _signal  # type: ignore[import-not-found]
from collections.abc import Callable, Iterable
from threading import Condition
from time import sleep
from typing import Any

from ..runtime import forks
from ..runtime.cpython.frame_locals import read_locals
from ..runtime.cpython.threads import raise_in_thread
from ..runtime.glimpses import glimpses
from ..runtime.threads import Interrupted, game_frames, is_agent_frame, spawn, stack_of

WAKE_UP = getattr(_signal, "SIGURG", 0)  # no game uses it, and it does nothing by default; Windows has none
NAP_SECONDS = 0.05
_NAPS_BEFORE_LEAVING = 20

Look = Callable[[], bool]  # true for as long as it wants to be called again


def interrupt(
    thread: int, error: type[Interrupted], test: Iterable[object] = (True,), *, hears_signal: bool = False
) -> None:
    """If `test` gives a true item. An exception reaches only running Python code, so end a wait too."""
    waiter = None if hears_signal else _waiter_of(thread)  # first, or it might be a later wait's
    if raise_in_thread(thread, error, test):
        if hears_signal:
            _signal.pthread_kill(thread, WAKE_UP)
        elif waiter and waiter.locked():
            waiter.release()


def _waiter_of(thread: int) -> Any:
    """Events, queues, futures and semaphores all wait in a Condition, for a lock of their own."""
    if not _waiting_frame(glimpses().get(thread)):  # then it runs on, and its frames are not ours to hold
        return None
    frame = _waiting_frame(game_frames().get(thread))
    return read_locals(frame).get("waiter") if frame else None


def _waiting_frame(top: Any) -> Any:
    frame = next((each for each in stack_of(top) if not is_agent_frame(each)), None)
    return frame if frame and frame.f_code is Condition.wait.__code__ else None


class _Watchdog:
    """Its thread runs only while there is something to look at, and outlives a detach for that long."""

    def __init__(self) -> None:
        self._lock = forks.new_lock()
        self._looks: dict[Look, object] = {}  # each with a token of its newest `add`
        self._is_running = False
        forks.repair.add(self._forget_thread)

    def add(self, look: Look) -> None:
        with self._lock:
            self._looks[look] = object()
            if not self._is_running:
                spawn(self._run)
                self._is_running = True

    def remove(self, look: Look) -> None:
        self._looks.pop(look, None)

    def _forget_thread(self) -> None:
        self._is_running = False

    def _run(self) -> None:
        idle_naps = 0
        while True:
            sleep(NAP_SECONDS)
            with self._lock:
                idle_naps = 0 if self._looks else idle_naps + 1
                if idle_naps > _NAPS_BEFORE_LEAVING:
                    self._is_running = False
                    return
            for look, token in self._looks.copy().items():
                if not look():
                    with self._lock:
                        if self._looks.get(look) is token:
                            self.remove(look)


watchdog = _Watchdog()
