"""The tracer on `sys.monitoring`: events only in the code that we watch, and each unwanted one only once."""

import sys
from collections import deque
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from ..runtime.classes import address_of
from ..runtime.cpython.stack_room import with_room_from_c
from .shared_hook import SharedHook
from .tracer import MOST_IDLING, Exit, Focus, Listener, Reach, Tracer

_monitoring: Any = getattr(sys, "monitoring", None)
_UNCLAIMED_TOOL_IDS = (4, 3)  # the others are named for pdb, coverage, profilers and optimizers
_GAME = 2  # frames from a callback, past its wrapper


def free_tool_id() -> int | None:
    return next((tool for tool in _UNCLAIMED_TOOL_IDS if _monitoring.get_tool(tool) is None), None)


class MonitoringTracer(Tracer):
    name = "monitoring"
    watching_is_free = True

    def __init__(self, tool: int) -> None:
        super().__init__()
        SharedHook(self._patcher, self.others).settle()
        events = _monitoring.events
        self._tool = tool
        # LINE misses the turns of a one-line loop and, unless PY_START is on, the body of a one-line `def`.
        self._lines = events.LINE | events.JUMP | events.PY_START
        self._epoch = 0
        self._global_events = 0
        self._applied = Focus()
        self._followed: dict[int, CodeType] = {}
        self._callees: dict[int, CodeType] = {}
        self._muted: set[int] = set()  # watched code in which some event is disabled
        self._idling: dict[int, CodeType] = {}  # while most events are idle: unwatched code within reach
        self._callbacks = {
            events.LINE: self._on_line,
            events.JUMP: self._on_jump,
            events.CALL: self._on_call,
            events.PY_RETURN: self._exit_callback(Exit.RETURN),
            events.PY_YIELD: self._exit_callback(Exit.YIELD),
            events.PY_UNWIND: self._exit_callback(Exit.RAISE),
            events.RAISE: self._on_raise,
        }

    def start(self, listener: Listener) -> None:
        super().start(listener)
        _monitoring.use_tool_id(self._tool, "hitstop")
        for event, callback in self._callbacks.items():
            self.others.register_callback(self._tool, event, with_room_from_c(callback))

    def close(self) -> None:
        super().close()  # before 3.14, freeing the id leaves its events on
        for event in self._callbacks:
            self.others.register_callback(self._tool, event, None)
        _monitoring.free_tool_id(self._tool)

    def _apply(self, changed: list[CodeType]) -> None:
        focus, events = self._focus, _monitoring.events
        self._idling.clear()
        stale = {id(code): code for code in changed}
        if focus.frames != self._applied.frames:
            stale |= self._followed | self._callees
            self._followed, self._callees = {id(frame.f_code): frame.f_code for frame in focus.frames}, {}
            stale |= self._followed
        if focus.reach > self._applied.reach:
            stale |= {id(code): code for code in self._watched_codes() if id(code) in self._muted}
        self._epoch += 1
        if stale:
            # Switching a code object's events off and on re-arms ours alone, unless they are on globally.
            self._set_global_events(self._global_events & ~self._lines)
            for code in stale.values():
                self._rearm(code)
        if focus.reach is Reach.LIBRARIES and self._applied.reach is not Reach.LIBRARIES:
            _monitoring.restart_events()
        self._set_global_events(
            (self._lines if focus.reach else 0)
            | (events.PY_UNWIND if focus.frames or focus.exits else 0)
            | (events.PY_RETURN | events.PY_YIELD if focus.exits else 0)
            | (events.RAISE if focus.raises else 0)
        )
        self._applied = focus

    def _set_global_events(self, events: int) -> None:
        if events != self._global_events:
            self._global_events = events
            _monitoring.set_events(self._tool, events)

    def _rearm(self, code: CodeType) -> None:
        key, events = id(code), _monitoring.events
        wanted = self._lines if key in self._watched else 0
        if key in self._followed:
            wanted |= self._lines | events.CALL | events.PY_RETURN | events.PY_YIELD
        if key in self._callees:
            wanted |= events.PY_RETURN
        self._muted.discard(key)
        # Both calls in C, so that no thread runs past a breakpoint between them.
        deque(map(partial(_monitoring.set_local_events, self._tool, code), (0, wanted)), 0)

    def _on_line(self, code: CodeType, line: int) -> object:
        frame = sys._getframe(_GAME)
        if (is_idle := self._focus.is_idle) and address_of(code) in self._idling and is_idle(frame, False):
            return None
        return self._report(code, frame, frame.f_lasti)

    def _on_jump(self, code: CodeType, source: int, target: int) -> object:
        if target > source or _line_at(code, source) != _line_at(code, target):
            return _monitoring.DISABLE  # LINE reports it
        return self._report(code, sys._getframe(_GAME), target)

    def _report(self, code: CodeType, frame: Any, offset: int) -> object:
        epoch, key, reach = self._epoch, id(code), self._focus.reach
        watched = self._watched.get(key)
        if (watched and offset in watched[1]) or key in self._followed or self._listener.reaches(code, reach):
            if watched or not ((is_idle := self._focus.is_idle) and is_idle(frame, False)):
                self._listener.on_line(frame, offset)
            elif len(self._idling) < MOST_IDLING:
                self._idling[address_of(code)] = code
            return None
        if watched:
            self._muted.add(key)
        elif not reach:  # lines are just being switched off, and nothing would re-arm this one
            return None
        # A late DISABLE would beat another thread's re-arm. No thread switch can follow this comparison.
        return _monitoring.DISABLE if epoch == self._epoch else None

    def _on_call(self, code: CodeType, offset: int, called: Any, first_argument: object) -> None:
        function = called.__func__ if type(called) is MethodType else called
        if type(function) is FunctionType and sys._getframe(_GAME) in self._focus.frames:
            callee = function.__code__
            if id(callee) not in self._callees and self._listener.reaches(callee, Reach.LIBRARIES):
                with self._lock:
                    if self._focus.frames:
                        self._callees[id(callee)] = callee
                        before = _monitoring.get_local_events(self._tool, callee)
                        _monitoring.set_local_events(
                            self._tool, callee, before | _monitoring.events.PY_RETURN
                        )

    def _exit_callback(self, how: Exit) -> Any:
        def on_exit(code: CodeType, offset: int, value: object) -> None:
            frame, focus = sys._getframe(_GAME), self._focus
            if focus.is_idle and focus.is_idle(frame, True):
                return
            if focus.exits or frame in focus.frames or frame.f_back in focus.frames:
                self._listener.on_exit(frame, how, value)

        return on_exit

    def _on_raise(self, code: CodeType, offset: int, error: BaseException) -> None:
        self._listener.on_raise(sys._getframe(_GAME), error)


def _line_at(code: CodeType, offset: int) -> int | None:
    return next((line for start, end, line in code.co_lines() if start <= offset < end), None)
