"""Reading and writing a frame's variables, the same way on every version.

Before 3.13 `f_locals` is a snapshot that the frame keeps, and the very dict that `locals()` gives the game.
Left refreshed, it would keep objects alive, lose the game's edits, and be written back by settrace.
"""

import ctypes
import inspect
import operator
import sys
from collections import deque
from functools import partial
from types import CodeType, FrameType
from typing import Any

_IS_SNAPSHOT = sys.version_info < (3, 13)
if _IS_SNAPSHOT:
    # No argument types: their converters would turn a RecursionError into an ArgumentError.
    _write_back = ctypes.pythonapi["PyFrame_LocalsToFast"]
    _write_back.restype = None
# PyFrameObject's `f_frame`, which follows `f_back`, and the place of `f_locals` in what it points to.
_Fields = ctypes.POINTER(ctypes.py_object)
_FIELDS_OFFSET = object.__basicsize__ + ctypes.sizeof(_Fields)
_SNAPSHOT_FIELD = 3 if sys.version_info < (3, 12) else 5


def variable_names(code: CodeType) -> tuple[str, ...]:
    return (*code.co_varnames, *code.co_cellvars, *code.co_freevars)


def is_function_frame(frame: FrameType) -> bool:
    """Otherwise its locals are a real namespace: a module's or a class's."""
    return bool(frame.f_code.co_flags & inspect.CO_OPTIMIZED)


def read_locals(frame: FrameType) -> dict[str, Any]:
    return _exchange(frame, {}) if _IS_SNAPSHOT and is_function_frame(frame) else dict(frame.f_locals)


def write_local(frame: FrameType, name: str, value: object) -> None:
    if _IS_SNAPSHOT and is_function_frame(frame):
        _exchange(frame, {name: value})
    else:
        frame.f_locals[name] = value


def _exchange(frame: FrameType, changes: dict[str, object]) -> dict[str, Any]:
    before = dict(_snapshot_as_it_is(frame))
    snapshot = frame.f_locals
    values = dict(snapshot)
    # All in C, so that no thread sees it half done.
    steps: Any = (
        snapshot.clear,
        partial(snapshot.update, changes),
        partial(_write_back, ctypes.py_object(frame), 0),  # which also marks the snapshot as spent
        snapshot.clear,
        partial(snapshot.update, before),
    )
    deque(map(operator.call, steps), 0)
    return values


def _snapshot_as_it_is(frame: FrameType) -> Any:
    """Reading `f_locals` would refresh it."""
    fields = _Fields.from_address(id(frame) + _FIELDS_OFFSET)
    try:
        return fields[_SNAPSHOT_FIELD]  # follows the pointer and reads in one step, as the frame may end
    except ValueError:  # it has none yet
        return {}
