"""What threads do during a stop: one serves the host, and the others wait."""

import itertools
import sys
from collections.abc import Callable
from queue import Empty
from threading import get_ident
from time import sleep

from ...protocol.messages.control import Resumed, StopReason
from ..breakpoints.table import BreakpointTable
from ..runtime import forks
from ..runtime.faults import guarded
from ..runtime.hooks import Hooks
from ..runtime.outbox import Outbox
from ..runtime.threads import agent_threads, game_frames
from ..tracing.code_index import CodeIndex
from .callstack import describe_stop
from .stop import Stop

_IDLE_SECONDS = 0.03
_STACK_ROOM = 250  # a stop deep in a recursion needs frames of its own


class Halting:
    """`changed` is called whenever the tracer's focus may have to change."""

    def __init__(
        self,
        hooks: Hooks,
        outbox: Outbox,
        index: CodeIndex,
        table: BreakpointTable,
        changed: Callable[[], None],
    ) -> None:
        self._hooks, self._outbox, self._index, self._table, self._changed = (
            hooks,
            outbox,
            index,
            table,
            changed,
        )
        self._lock = forks.new_lock()
        self.is_closed = False
        self.reset()

    def reset(self) -> None:
        self.stop: Stop | None = None
        self.holds_others = False
        self._numbers = itertools.count(1)
        self._parked: set[int] = set()

    @property
    def has_host(self) -> bool:
        return self._outbox.has_host and not self.is_closed

    def claim(self, stop: Stop, is_wanted: Callable[[], bool] = lambda: True) -> bool:
        """False if another thread has stopped first."""
        with self._lock:
            if self.stop or not is_wanted():
                return False
            stop.number = 0 if stop.is_hold else next(self._numbers)
            self.stop = stop
            return True

    def submit(self, task: Callable[[], object]) -> bool:
        with self._lock:
            if self.stop:
                self.stop.tasks.put(task)
            return self.stop is not None

    def serve(self, stop: Stop, on_end: Callable[[], None]) -> None:
        """Run a claimed stop to its end. `on_end` comes before any thread goes on."""
        hooks, limit = self._hooks, sys.getrecursionlimit()
        is_real = not stop.is_hold
        halts_game_thread = is_real and get_ident() not in agent_threads
        sys.setrecursionlimit(limit + _STACK_ROOM)
        try:
            if is_real:
                self._hold_others()
                hooks.stop_begins()
                self._outbox.flush(for_pause=stop.reason is StopReason.PAUSE)  # what led up to it shows first
                if halts_game_thread:
                    hooks.thread_halts()
                self.announce(stop)
            while not stop.is_ending and self.has_host:
                try:
                    stop.tasks.get(timeout=_IDLE_SECONDS)()
                except Empty:
                    if is_real:
                        self._hold_others()
                    if halts_game_thread:
                        hooks.thread_idles()
        finally:
            self._finish(stop, on_end, halts_game_thread)
            if sys.getrecursionlimit() == limit + _STACK_ROOM:
                sys.setrecursionlimit(limit)

    def _finish(self, stop: Stop, on_end: Callable[[], None], halts_game_thread: bool) -> None:
        stop.is_ending = True
        if halts_game_thread:
            guarded(self._hooks.thread_resumes)()
        if not stop.is_hold:
            guarded(self._hooks.stop_ends)()
        self._outbox.send(Resumed(stop.number), even_if_away=True)
        try:
            on_end()
        finally:
            with self._lock:
                self.stop, self.holds_others = None, False
            stop.let_go()
            stop.over.set()
        while not stop.tasks.empty():
            stop.tasks.get()()  # each finds that its stop is over, and says so
        self._changed()

    def announce(self, stop: Stop) -> None:
        stop.parked = set(self._parked)
        with self._table.uncounted():
            callstack = describe_stop(self._index, stop)
        if stop.error:
            self._outbox.send(stop.error)
        self._outbox.send(callstack)

    def announce_again(self, stop: Stop) -> None:
        """The frame has moved, so to the host this is the next stop."""
        self._outbox.send(Resumed(stop.number))
        stop.number = next(self._numbers)
        self.announce(stop)

    def park(self) -> bool:
        """Wait out other threads' stops. True if there was one."""
        if not self.stop:
            return False
        hooks, ident = self._hooks, get_ident()
        self._parked.add(ident)
        try:
            while stop := self.stop:
                hooks.thread_halts()
                try:
                    while not stop.over.wait(_IDLE_SECONDS):
                        hooks.thread_idles()
                finally:
                    hooks.thread_resumes()
        finally:
            self._parked.discard(ident)
        return True

    def _hold_others(self) -> None:
        if not self.holds_others and game_frames().keys() - {get_ident()}:
            self.holds_others = True
            self._changed()
            sleep(0.001)  # time for a busy thread to reach its line, so that the callstack shows it there
