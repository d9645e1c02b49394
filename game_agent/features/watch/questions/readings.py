"""The errand that reads an expression at each tick's end, for `history` and `when`."""

import math
import sys
from array import array
from collections import deque
from dataclasses import replace
from functools import partial
from types import FrameType, ModuleType
from typing import Any

from .....protocol.errors import LocalError
from .....protocol.messages.base import Reply
from .....protocol.messages.questions import MOST_VALUE_BYTES, MOST_VALUES, Listed, ReadTicks, end_of
from ....breakpoints.hits import CONDITION_ERRORS, TookTooLong, within_time
from ....control.errands import Errands
from ....control.evaluations import Evaluations
from ....inspection.evaluate import Snippet, main_globals
from ....inspection.previews import LONG, Previewer, number_of
from ....runtime.cpython.frame_locals import is_function_frame, read_locals, variable_names
from ....runtime.errors import describe_error
from ....world.ticks import ticks
from .course import Course
from .effects import EffectError, Effects, State
from .spelling import from_source
from .tracking import Tracker

_PATIENCE_SECONDS = 5.0  # for a `__repr__`
_MOST_ERROR_CHARACTERS = 200


class Newest:
    """As many entries as fit in an answer."""

    def __init__(self, most: int) -> None:
        self._entries: deque[tuple[int, str, float]] = deque()
        self._most, self._bytes, self._left_out = most, 0, 0

    def add(self, tick: int, text: str, number: float | None = None) -> None:
        self._entries.append((tick, text, math.nan if number is None else number))
        self._bytes += _size(text)
        while len(self._entries) > self._most or self._bytes > MOST_VALUE_BYTES:
            self._bytes -= _size(self._entries.popleft()[1])
            self._left_out += 1

    def listed(self) -> Listed:
        entries, numbers = self._entries, array("d", [each[2] for each in self._entries])
        return Listed([it[0] for it in entries], [it[1] for it in entries], numbers.tobytes(), self._left_out)


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


class ReadingTicks:
    """One errand."""

    def __init__(self, request: ReadTicks, errands: Errands, evaluations: Evaluations, state: State) -> None:
        self._request, self._evaluations, self._snippet = request, evaluations, Snippet(request.text)
        anchors = {each.name: each.anchor for each in request.bindings if each.anchor}
        to_check = [] if request.is_exact else [each.mark.spot for each in anchors.values()]
        self._course = course = Course(errands, end_of(request.last), *to_check)
        self._trackers = {
            name: Tracker(it, course, is_exact=request.is_exact) for name, it in anchors.items()
        }
        for tracker in self._trackers.values():
            tracker.take_more_censuses()
        self._free_names = self._snippet.names.difference(each.name for each in request.bindings)
        self._effects = Effects(request.text, state, has_calls=self._snippet.may_have_effects)
        self._values = Newest(1 if request.is_condition else MOST_VALUES)
        self._module: dict[str, Any] = {}
        self._modules_loaded = 0
        self._problem, self._has_value = "", False
        self._was_true = course.start > 0  # so that the hold itself is no turn

    def begin(self) -> Reply:
        self._course.passed.add(self._on_place)
        return self._course.begin(self._request, self._conclude)

    def _on_place(self, _: FrameType | None) -> None:
        course, tick = self._course, self._course.place[0] + 1
        if not (course.is_at_end_of_tick and 0 < tick <= self._request.last and tick == ticks.count):
            return
        if any(each.value() is None for each in self._trackers.values()):  # it is yet to be made
            self._was_true = False
            return
        try:
            text, number = self._effects.run(partial(within_time, self._read))
            self._has_value = True
        except TookTooLong:
            raise LocalError(f"{self._request.text} took over 1 s at tick {tick}") from None
        except EffectError:
            raise
        except CONDITION_ERRORS as error:
            self._problem = describe_error(error)[:_MOST_ERROR_CHARACTERS]
            text, number = f"<{self._problem}>", None
        if not self._request.is_condition or (number and not self._was_true):
            self._values.add(tick, text, number)
        self._was_true = bool(number)

    def _read(self) -> tuple[str, float | None]:
        scope = self._evaluations.running_scope(self._free_names)
        frame, module = scope.frame, self._chosen_module()
        own = frame.f_globals if frame else main_globals()
        names = {name: module[name] for name in self._free_names if name in module and name not in own}
        names |= scope.extra
        chosen = {name: module[name] for name in self._request.global_names if name in module}
        is_function = frame is not None and is_function_frame(frame)
        variables = variable_names(frame.f_code) if chosen and frame and is_function else ()
        is_hidden = any(name in variables or (name in own and own is not module) for name in chosen)
        if self._request.bindings or is_hidden:  # they come before the frame's own variables
            names |= {name: own[name] for name in self._free_names if name in own and name not in names}
            names |= (read_locals(frame) if frame and is_function else {}) | chosen | self._bound()
            frame = None
        value = self._snippet.run(frame, names)
        if self._request.is_condition:
            return "", float(bool(value))
        return Previewer(_PATIENCE_SECONDS).text(value, LONG)[0], number_of(value)

    def _bound(self) -> dict[str, object]:
        names = {}
        for binding in self._request.bindings:
            name = binding.name
            value = self._trackers[name].value() if binding.anchor else from_source(binding.constant)
            if binding.is_variable and type(value) is not FrameType:
                value = value.cell_contents
            elif binding.is_variable:
                if name not in (variables := read_locals(value)):
                    raise NameError(f"{name} has no value yet")
                value = variables[name]
            names[name] = value
        return names

    def _chosen_module(self) -> dict[str, Any]:
        if self._request.file and not self._module and self._modules_loaded != len(sys.modules):
            self._modules_loaded = len(sys.modules)
            # Any attribute of a lazy module would load it.
            spaces = (vars(each) for each in list(sys.modules.values()) if type(each) is ModuleType)
            self._module = next((it for it in spaces if it.get("__file__") == self._request.file), {})
        return self._module

    def _conclude(self) -> Listed:
        trackers = self._trackers
        bindings = [
            replace(each, anchor=trackers[each.name].earliest) if each.anchor else each
            for each in self._request.bindings
        ]
        if not all(each.is_followed for each in trackers.values()):
            return Listed(bindings=bindings, is_followed=False)
        return replace(
            self._values.listed(), problem=self._problem, has_value=self._has_value, bindings=bindings
        )
