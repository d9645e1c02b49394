"""A frame has one trace function and one pair of switches. Here the game and we each get our own."""

import dis
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, compress, repeat
from operator import is_, is_not
from types import CodeType, FrameType
from typing import Any

from ..runtime.classes import address_of
from ..runtime.cpython.objects import code_of
from ..runtime.glimpses import over_frames
from ..runtime.patcher import Patcher
from ..runtime.threads import hide_our_frames, is_agent_frame, renew_turn, running_frames, uncollected
from .entries import TRIGGER_LINES

JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
_SLOT, _LINES, _OPCODES = (vars(FrameType)[it] for it in ("f_trace", "f_trace_lines", "f_trace_opcodes"))
report_lines = _LINES.__set__  # for a frame that is about to get a function of ours, or has one


class Shared:
    """In the slot of a frame that the game traces too. The `f_` fields are what the game sees."""

    def __init__(self, frame: FrameType, on_event: "OnEvent", ours: Any) -> None:
        self.on_event, self.ours = on_event, ours
        self.f_trace = None if ours else _SLOT.__get__(frame)
        self.f_trace_lines = True if ours else _LINES.__get__(frame)
        self.f_trace_opcodes = False if ours else _OPCODES.__get__(frame)
        self._is_unseen = is_agent_frame(frame)
        self._last = frame.f_lineno, frame.f_lasti
        self._was_in_trigger = False

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        try:
            self.on_event(self, frame, event, argument)
        except BaseException as error:
            hide_our_frames(error)
            raise

    def is_for_game(self, frame: FrameType, event: str) -> bool:
        """Whether a plain run has this event. A call that had begun keeps what was compiled into it."""
        if self._is_unseen or event == "return":
            return not self._is_unseen
        if ((line := frame.f_lineno) or 0) >= TRIGGER_LINES:
            self._was_in_trigger = True
            return False
        if event != "line":
            return event != "opcode" or self.f_trace_opcodes
        is_same_run = self._was_in_trigger and line == self._last[0] and frame.f_lasti > self._last[1]
        self._last, self._was_in_trigger = (line, frame.f_lasti), False
        return self.f_trace_lines and not is_same_run


OnEvent = Callable[[Shared, FrameType, str, object], None]


class FrameTraces:
    def __init__(self, patcher: Patcher, is_ours: Callable[[object], bool], on_event: OnEvent) -> None:
        """`is_ours` tells our trace functions."""
        self._is_ours, self._on_event = is_ours, on_event
        self._has_shared = False
        renew_turn()
        for frame in running_frames():
            if _SLOT.__get__(frame) is not None:  # or our tracing would bring it to life
                self.shared(frame)
        patcher.on_undo(self._give_all_back)
        for name, field, default in (
            ("f_trace", _SLOT, None),
            ("f_trace_lines", _LINES, True),
            ("f_trace_opcodes", _OPCODES, False),
        ):
            read, write = partial(self._read, field, default), partial(self._write, field)
            delete = partial(write, value=None) if field is _SLOT else field.__delete__
            patcher.replace(FrameType, name, property(read, write, delete))

    def ours(self, frame: FrameType) -> Any:
        trace = _SLOT.__get__(frame)
        return trace.ours if type(trace) is Shared else trace if self._is_ours(trace) else None

    def set_ours(self, frame: FrameType, trace: Any) -> None:
        if (before := _SLOT.__get__(frame)) is None or self._is_ours(before):
            _SLOT.__set__(frame, trace)
            if trace is None:
                _set_switches(frame, lines=True, opcodes=False)
        else:
            shared = self.shared(frame)
            shared.ours = trace
            _switch_for(shared, frame)

    def follow(self, frame: FrameType, trace: Any) -> None:
        """For a frame that is under way."""
        self.set_ours(frame, trace)
        _LINES.__set__(frame, True)
        if _spins(frame.f_code):
            _OPCODES.__set__(frame, True)

    def follow_all(self, codes: list[CodeType], trace: Any) -> None:
        """The same for each running frame of these, in any thread."""
        wanted, spinning = set(map(address_of, codes)), {address_of(it) for it in codes if _spins(it)}

        def work(frames: list[FrameType], threads: list[int]) -> Iterator[object]:
            def running(addresses: set[int] = wanted) -> Iterator[FrameType]:
                return compress(frames, map(addresses.__contains__, map(address_of, map(code_of, frames))))

            def slots() -> Iterator[object]:
                return map(_SLOT.__get__, running())

            shared = compress(slots(), map(is_, map(type, slots()), repeat(Shared)))
            others = compress(running(), map(is_not, map(type, slots()), repeat(Shared)))
            return chain(
                map(setattr, shared, repeat("ours"), repeat(trace)),
                map(_SLOT.__set__, others, repeat(trace)),
                map(_LINES.__set__, running(), repeat(True)),
                map(_OPCODES.__set__, running(spinning), repeat(True)),
            )

        if codes:
            uncollected(next, over_frames(work))

    def set_until_cleared(self, frame: FrameType, trace: Any) -> None:
        """Python is about to empty the slot, and `trace` is to die at that moment."""
        if type(before := _SLOT.__get__(frame)) is Shared:  # which a traceback may keep alive
            _SLOT.__set__(frame, copy := object.__new__(Shared))
            vars(copy).update(vars(before))
        self.set_ours(frame, trace)

    def shared(self, frame: FrameType) -> Shared:
        shared = _SLOT.__get__(frame)
        if type(shared) is not Shared:
            self._has_shared = True
            _SLOT.__set__(frame, shared := Shared(frame, self._on_event, self.ours(frame)))
            _switch_for(shared, frame)
        return shared

    def give_back(self, frame: FrameType) -> None:
        if type(shared := _SLOT.__get__(frame)) is Shared:
            _SLOT.__set__(frame, shared.f_trace)
            _set_switches(frame, lines=shared.f_trace_lines, opcodes=shared.f_trace_opcodes)

    def _give_all_back(self) -> None:
        if not self._has_shared:
            return
        renew_turn()
        for frame in running_frames():
            if self._read(_SLOT, None, frame) is not None:  # the others do at their next event
                self.give_back(frame)

    def _read(self, field: Any, default: object, frame: FrameType) -> Any:
        if type(trace := _SLOT.__get__(frame)) is Shared:
            return getattr(trace, field.__name__)
        return default if self._is_ours(trace) else field.__get__(frame)

    def _write(self, field: Any, frame: FrameType, value: object) -> None:
        if field is _SLOT and value is self._read(field, None, frame):
            return  # an empty slot stays so, and that frame's events run no Python code
        shared = self.shared(frame)
        if field is not _SLOT:
            field.__set__(frame, value)  # which refuses a wrong type
        setattr(shared, field.__name__, value)
        _switch_for(shared, frame)


def _switch_for(shared: Shared, frame: FrameType) -> None:
    is_followed = shared.ours is not None
    opcodes = shared.f_trace_opcodes or (is_followed and _spins(frame.f_code))
    _set_switches(frame, lines=shared.f_trace_lines or is_followed, opcodes=opcodes)


def _set_switches(frame: FrameType, *, lines: bool, opcodes: bool) -> None:
    _LINES.__set__(frame, lines)
    if opcodes or _OPCODES.__get__(frame):  # from 3.13, switching off acts on all frames of that code
        _OPCODES.__set__(frame, opcodes)


def _spins(code: CodeType) -> bool:
    """On 3.11 `while True: pass` gives no line events."""
    return sys.version_info < (3, 12) and JUMP_TO_ITSELF in code.co_code
