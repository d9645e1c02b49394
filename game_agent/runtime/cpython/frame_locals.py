"""Reading and writing a frame's variables, the same way on every version.

Before 3.13 `f_locals` is a snapshot that the frame keeps. Left as it is, it would keep objects alive,
and settrace would write it back over newer values.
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
_REFERENCES_IF_UNSHARED = 3  # the frame's, ours, and getrefcount's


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
    snapshot = frame.f_locals
    values = dict(snapshot)
    # Writing back only `changes` marks the snapshot as spent. All in C, so that no thread sees it half done.
    steps: Any = (
        snapshot.clear,
        partial(snapshot.update, changes),
        partial(_write_back, ctypes.py_object(frame), 0),
        snapshot.clear,
    )
    deque(map(operator.call, steps), 0)
    del steps
    if sys.getrefcount(snapshot) > _REFERENCES_IF_UNSHARED:  # the game holds it, from `locals()`
        snapshot.update(values)
    else:
        variables = variable_names(frame.f_code)
        snapshot.update({name: value for name, value in values.items() if name not in variables})
    return values
