"""What threads do during a stop: one serves the host, and the others wait."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, get_ident
from time import monotonic, sleep

from ...protocol.messages.control import Resumed, StopReason
from ..breakpoints.table import BreakpointTable
from ..runtime import forks
from ..runtime.cpython.stack_room import more_room
from ..runtime.faults import guarded
from ..runtime.hooks import Hooks
from ..runtime.limits import explain
from ..runtime.outbox import Outbox
from ..runtime.threads import agent_threads, game_frames
from ..tracing.code_index import CodeIndex
from .callstack import describe_stop
from .stop import Stop, stack_at

_IDLE_SECONDS = 0.03
_STACK_ROOM = 250  # a stop deep in a recursion needs frames of its own
_NOT_HELD = (
    "that thread is inside a library or a native call, so another thread reads its values: "
    "they may change meanwhile, and a thread-local value is the reader's"
)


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
        self._hooks, self._outbox, self._index, self._table = hooks, outbox, index, table
        self._changed = changed
        self._lock = forks.new_lock()
        self.is_closed = False
        self.reset()

    def reset(self) -> None:
        self.stop: Stop | None = None
        self.holds_others = False
        self.numbers = itertools.count(1)
        self.parked: dict[int, SimpleQueue[Callable[[], object]]] = {}  # each thread with the work for it
        self._parked_before_task: set[int] = set()
        self._helpers: dict[int, Callable[[], bool]] = {}  # threads that run on for as long as this is true

    @property
    def has_host(self) -> bool:
        return self._outbox.has_host and not self.is_closed

    def claim(self, stop: Stop, is_wanted: Callable[[], bool] = lambda: True) -> bool:
        """False if another thread has stopped first."""
        with self._lock:
            if self.stop or not is_wanted():
                return False
            stop.number = 0 if stop.is_hold else next(self.numbers)
            self.stop = stop
            return True

    def submit(self, task: Callable[[], object]) -> bool:
        with self._lock:
            if self.stop:
                self.stop.tasks.put(task)
            return self.stop is not None

    def serve(self, stop: Stop, on_end: Callable[[], None]) -> None:
        """Run a claimed stop to its end. `on_end` comes before any thread goes on."""
        with more_room(_STACK_ROOM):
            self._serve(stop, on_end)

    def _serve(self, stop: Stop, on_end: Callable[[], None]) -> None:
        hooks = self._hooks
        is_real, stop.on_end = not stop.is_hold, on_end
        halts_game_thread = is_real and get_ident() not in agent_threads
        try:
            if is_real:
                self._hold_others()
                hooks.stop_begins()
                self._outbox.flush(for_pause=stop.reason is StopReason.PAUSE)  # what led up to it shows first
                if halts_game_thread:
                    hooks.thread_halts()
                self.announce(stop)
            idled_at = monotonic()
            while not stop.is_ending and self.has_host:
                with suppress(Empty):
                    self._run_next_task(stop)
                if not stop.is_ending and monotonic() - idled_at >= _IDLE_SECONDS:  # also amid requests
                    idled_at = monotonic()
                    if is_real:
                        self._hold_others()
                    if halts_game_thread:
                        hooks.thread_idles()
        finally:
            stop.is_ending = True
            if halts_game_thread:
                guarded(hooks.thread_resumes)()
            self._finish(stop)

    def serve_instead(self, is_stuck: Callable[[], bool]) -> None:
        """On a thread of ours, for as long as the one that serves the stop is stuck in an expression."""
        if stop := self.stop:
            while is_stuck() and not stop.is_ending and self.has_host:
                with suppress(Empty):
                    self._run_next_task(stop)
            if is_stuck():
                self._finish(stop)

    def run_on(self, thread: int, task: Callable[[], object]) -> None:
        """A value may be tied to its thread, so a parked one looks at its own. This one waits meanwhile."""
        done = Event()
        with self._lock:
            if tasks := self.parked.pop(thread, None):
                tasks.put(more_room(_STACK_ROOM)(guarded(task)))
                tasks.put(partial(self.parked.setdefault, thread, tasks))
                tasks.put(done.set)
        if tasks:
            done.wait()
        else:
            if thread not in (0, get_ident()):
                explain(_NOT_HELD)
            task()

    def let_newly_parked_run(self, is_needed: Callable[[], bool]) -> None:
        """The user's expression waits. It has most likely handed work to a thread that has parked since."""
        for thread in self.parked.keys() - self._parked_before_task:
            self._helpers[thread] = is_needed

    @property
    def is_helping(self) -> bool:
        """Whether this thread runs for the user's expression, so that nothing stops it."""
        return bool(self._helpers) and self._helpers.get(get_ident(), bool)()

    def _run_next_task(self, stop: Stop) -> None:
        task = stop.tasks.get(timeout=_IDLE_SECONDS)
        self._parked_before_task = set(self.parked)
        task()

    def _finish(self, stop: Stop) -> None:
        with self._lock:
            on_end, stop.on_end = stop.on_end, None
        if not on_end:
            return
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
            self._helpers.clear()
            for tasks in list(self.parked.values()):
                tasks.put(lambda: None)
        while not stop.tasks.empty():
            stop.tasks.get()()  # each finds that its stop is over, and says so
        self._changed()

    def announce(self, stop: Stop) -> None:
        stop.parked = set(self.parked)
        if stop.is_from_outside:  # its thread may have come to a line since
            stop.stack = stack_at(self._index, game_frames().get(stop.thread)) or stop.stack
            top = stop.stack[0][0]
            is_at_entry = top.f_lasti in self._index.info(top.f_code).entries
            stop.is_at_statement = is_at_entry and stop.thread in stop.parked
        with self._table.uncounted():
            callstack = describe_stop(self._index, stop)
        if stop.error:
            self._outbox.send(stop.error)
        self._outbox.send(callstack)

    def announce_again(self, stop: Stop) -> None:
        """The frame has moved, so to the host this is the next stop."""
        self._outbox.send(Resumed(stop.number))
        stop.number = next(self.numbers)
        self.announce(stop)

    def park(self) -> bool:
        """Wait out other threads' stops. True if there was one."""
        if not self.stop or self.is_helping:
            return False
        hooks, ident = self._hooks, get_ident()
        tasks = self.parked[ident] = SimpleQueue()
        try:
            while (stop := self.stop) and not self.is_helping:
                hooks.thread_halts()
                try:
                    while stop is self.stop and not self.is_helping:
                        try:
                            tasks.get(timeout=_IDLE_SECONDS)()
                        except Empty:
                            hooks.thread_idles()
                finally:
                    hooks.thread_resumes()
        finally:
            with self._lock:
                self.parked.pop(ident, None)
            while not tasks.empty():  # the serving thread waits for these
                tasks.get()()
            self.parked.pop(ident, None)
        return True

    def _hold_others(self) -> None:
        if not self.holds_others and game_frames().keys() - {get_ident()}:
            self.holds_others = True
            self._changed()
            sleep(0.001)  # time for a busy thread to reach its line, so that the callstack shows it there
