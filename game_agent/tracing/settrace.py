"""The tracer on `sys.settrace`. Tracing slows every call, so it is off whenever there is nothing to watch."""

import _thread
import sys
from collections.abc import Callable
from functools import partial
from threading import Thread, get_ident
from types import CodeType, FrameType, MethodType
from typing import Any
from weakref import ref

from ..runtime import forks
from ..runtime.classes import address_of
from ..runtime.cpython.stack_room import with_room
from ..runtime.cpython.threads import get_trace, set_trace, set_trace_everywhere, trace_threads
from ..runtime.glimpses import running_glimpses
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import AnyFrame, agent_threads, game_frames, stack_of
from .arrays import keep_resizable
from .entries import current_operation, has_returned
from .frame_traces import JUMP_TO_ITSELF, report_lines
from .shared_hook import SharedHook
from .tracer import MOST_IDLING, Exit, Focus, Tracer

_SUSPENDED = ("YIELD_VALUE", "RESUME")
_OUT_OF_REACH = (
    "a thread has a trace function that was set before Hitstop came, or from C beside a profiler; "
    "until that goes, breakpoints, watches and steps miss lines on that thread"
)


class SettraceTracer(Tracer):
    name = "settrace"
    watching_is_free = False

    def __init__(self) -> None:
        super().__init__()
        self._is_needed = False
        self._tracers: dict[int, ref[Any]] = {}  # of the threads that are traced
        self._asked: set[int] = set()  # threads that will be, from their next event
        self._watched_lines: frozenset[int | None] = frozenset()
        self._watched_offsets: frozenset[int] = frozenset()
        self._judged: dict[int, tuple[CodeType, bool]] = {}  # while most events are idle: if it is traced
        self._thrown_into: FrameType | None = None
        self._local = with_room(self._on_local_event)
        self._unless_idle = self._on_event_unless_idle  # one object, or each frame would hold its own
        self._hook = SharedHook(self._patcher, self.others, self._on_call, self._is_our_trace)
        self._hook.settle = self._enter_anew
        self._hook.displaced.add(self._on_displaced)
        self._frame_traces = self._hook.frames
        self._new_threads = Patcher()
        self._patcher.listen(forks.repair, self._forget_other_threads)
        keep_resizable(self._patcher)
        self._enter_this_thread()

    def _is_our_trace(self, trace: object) -> bool:
        function = trace.func if type(trace) is partial else trace
        return function is self._local or (type(function) is MethodType and function.__self__ is self)

    @property
    def _has_work(self) -> bool:
        return bool(self._watched) or self._focus != Focus()

    def _apply(self, changed: list[CodeType]) -> None:
        focus = self._focus
        self._judged.clear()
        if changed:
            codes = self._watched_codes()
            lines = {line for code in codes for _, _, line in code.co_lines()}
            self._watched_lines = frozenset(lines | {code.co_firstlineno for code in codes})
            self._watched_offsets = frozenset().union(*(each for _, each in list(self._watched.values())))
        is_needed = self._has_work
        if is_needed != self._is_needed:
            self._is_needed = is_needed
            self._catch_new_threads(is_needed)
        if not is_needed:
            self._leave_this_thread()  # the others do at their next event
            return
        for frame in focus.frames:
            self._frame_traces.follow(frame, self._for_running)
        if changed or focus.reach or focus.raises:
            self._follow_running()
        self._enter_all_threads()

    @property
    def _for_running(self) -> Any:
        return self._unless_idle if self._focus.is_idle else self._local

    def _follow_running(self) -> None:
        if list(game_frames()) == [get_ident()]:  # the quicker way, since none of these frames can end
            for frame in filter(self._wants, stack_of(game_frames().get(get_ident()))):
                self._frame_traces.follow(frame, self._for_running)
        else:
            codes = [each.f_code for each in running_glimpses() if self._wants(each)]
            self._frame_traces.follow_all(codes, self._for_running)

    def poll(self, elapsed: float) -> None:
        """Threads that native code starts give no sign, and neither does watched code that dies."""
        with self._lock:
            if self._is_needed and (
                not self._has_work or game_frames().keys() - self._tracers.keys() - self._asked
            ):
                self._apply(self._watched_codes())
            elif not self._is_needed and (self._asked or self._tracers) and sys.version_info >= (3, 12):
                # While one sleeping thread has a trace function, all threads run instrumented code.
                if not self.others.is_there:
                    self._asked.clear()
                    self._tracers.clear()
                    set_trace_everywhere(None)

    def _forget_other_threads(self) -> None:
        self._asked.clear()
        self._tracers = {ident: weak for ident, weak in self._tracers.items() if ident == get_ident()}

    def _enter_all_threads(self) -> None:
        others = game_frames().keys() - self._tracers.keys() - self._asked - {get_ident()}
        if others:
            self._asked.update(others)
            if sys.version_info >= (3, 12):  # which can only set the function of all threads at once
                self._asked.update(game_frames())
                self._hook.adopt_all()
            if (trace_threads(others, self._on_first_event) & self._asked) - self._tracers.keys():
                explain(_OUT_OF_REACH)
        self._enter_this_thread()

    def _enter_this_thread(self) -> None:
        if (weak := self._tracers.get(get_ident())) and (current := get_trace()) and current is weak():
            self._asked.discard(get_ident())
        else:
            self._install()

    def _enter_anew(self) -> None:
        """The game has set or removed a trace function."""
        had_hook = get_ident() in self._tracers
        self._install()
        if self._is_needed and not had_hook:  # calls have begun unseen
            self._follow_running()

    def _install(self) -> None:
        """While the game traces this thread we stay on it, since no other thread could put us back."""
        ident = get_ident()
        self._hook.adopt()
        is_needed = self._is_needed and ident not in agent_threads
        if tracer := self._hook.new_front() or (partial(self._on_call) if is_needed else None):
            self._tracers[ident] = ref(tracer, partial(self._on_tracer_dropped, ident))
        else:
            self._tracers.pop(ident, None)
        if tracer or get_trace():
            set_trace(tracer)
        self._asked.discard(ident)

    def _leave_this_thread(self) -> None:
        ident = get_ident()
        if self._hook.games is not None:
            return
        if (tracer := self._tracers.pop(ident, None)) and get_trace() is tracer():
            del tracer
            for frame in stack_of(sys._getframe()):
                if self._frame_traces.ours(frame):
                    self._frame_traces.set_ours(frame, None)
            set_trace(None)
            if self._is_needed:  # another thread has asked for tracing meanwhile
                self._apply(self._watched_codes())

    def _on_displaced(self, by_call: bool, will_enter: bool) -> None:
        if will_enter:
            self._asked.add(get_ident())
        else:
            self._asked.discard(get_ident())  # so that a poll tries again
        if by_call:  # from 3.12 the new function would hear `_on_tracer_dropped` run
            self._tracers.pop(get_ident(), None)

    def _on_tracer_dropped(self, ident: int, weak: ref[Any]) -> None:
        """Python drops a trace function that raises, as ours does when Ctrl-C lands in it. Put it back."""
        if self._tracers.get(ident) is not weak:
            return
        del self._tracers[ident]
        frame = sys._getframe().f_back
        if ident == get_ident() and frame and self._is_needed and get_trace() is None:
            # 3.11 refuses a new trace function at this moment. Its next act is to clear `f_trace`, so put
            # a decoy there, whose death tells us when it is safe.
            decoy = partial(self._local)
            self._decoy = ref(decoy, lambda _: self._restore_caller())
            self._frame_traces.set_until_cleared(frame, decoy)

    def _restore_caller(self) -> None:
        self._enter_this_thread()
        if (frame := sys._getframe(1).f_back) and not self._frame_traces.ours(frame):
            self._frame_traces.set_ours(frame, self._local)

    def _catch_new_threads(self, on: bool) -> None:
        if on:
            self._new_threads.wrap(Thread, "_set_ident", self._on_thread_begins)
            self._new_threads.wrap(_thread, "start_new_thread", self._start_traced_thread)
        else:
            self._new_threads.undo()

    def _on_thread_begins(self, set_ident: Callable[[Thread], None], thread: Thread) -> None:
        """The hook that `threading` has for this is the game's."""
        set_ident(thread)
        self._enter_this_thread()

    def _start_traced_thread(
        self, start: Callable[..., int], function: Callable[..., object], *arguments: Any
    ) -> int:
        def run(*args: Any, **kwargs: Any) -> None:
            self._enter_this_thread()
            function(*args, **kwargs)

        return start(run, *arguments)

    def _wants(self, frame: AnyFrame) -> bool:
        code, focus = frame.f_code, self._focus
        return focus.raises or id(code) in self._watched or self._listener.reaches(code, focus.reach)

    def _on_first_event(self, frame: FrameType, event: str, argument: Any) -> None:
        self._enter_this_thread()
        if get_ident() in agent_threads:
            return
        if event == "call":
            if (tracer := get_trace()) and (local := tracer(frame, event, argument)):
                self._frame_traces.set_ours(frame, local)
        elif self._frame_traces.ours(frame):
            self._local(frame, event, argument)

    def _on_call(self, frame: FrameType, event: str, argument: None) -> Any:
        focus = self._focus
        try:
            if focus.is_idle:
                if not (judged := self._judged.get(address := address_of(code := frame.f_code))):
                    judged = code, self._wants(frame)
                    if len(self._judged) < MOST_IDLING:
                        self._judged[address] = judged
                return self._unless_idle if judged[1] else None
            # The line comes first: reading `f_code` raises an audit event, which costs as much as this call.
            if (focus.reach or frame.f_lineno in self._watched_lines or focus.raises) and self._wants(frame):
                return self._local
            if focus.frames and frame.f_back in focus.frames and frame not in focus.frames:
                report_lines(frame, False)  # only its return matters
                return self._local
            if not self._is_needed:
                self._leave_this_thread()
        except RecursionError:
            return self._local  # which has room to decide
        return None

    def _on_event_unless_idle(self, frame: FrameType, event: str, argument: Any) -> None:
        """It spares most events the cost of making room on the stack."""
        try:
            if self._watched or not ((is_idle := self._focus.is_idle) and is_idle(frame, event == "return")):
                self._local(frame, event, argument)
        except RecursionError:
            pass

    def _on_local_event(self, frame: FrameType, event: str, argument: Any) -> None:
        focus = self._focus
        try:
            if not self._is_needed:
                self._leave_this_thread()
            elif event == "line" or (event == "opcode" and _is_spinning(frame)):
                self._thrown_into = None
                if focus.reach or frame in focus.frames or frame.f_lasti in self._watched_offsets:
                    self._listener.on_line(frame, frame.f_lasti)
            elif event == "exception":
                if frame in focus.frames and current_operation(frame) in _SUSPENDED:
                    self._thrown_into = frame
                if focus.raises:
                    self._listener.on_raise(frame, BaseException.with_traceback(*argument[1:]))
            elif event == "return":
                report_lines(frame, True)  # a generator comes back
                if focus.exits or frame in focus.frames or frame.f_back in focus.frames:
                    self._listener.on_exit(frame, self._kind_of_exit(frame), argument)
        except RecursionError:
            pass

    def _kind_of_exit(self, frame: FrameType) -> Exit:
        """A return, a yield and an exception on its way out are all one event."""
        was_thrown_into, self._thrown_into = self._thrown_into is frame, None
        if has_returned(frame):
            return Exit.RETURN
        return Exit.YIELD if current_operation(frame) in _SUSPENDED and not was_thrown_into else Exit.RAISE


def _is_spinning(frame: FrameType) -> bool:
    return frame.f_code.co_code.startswith(JUMP_TO_ITSELF, frame.f_lasti)
