"""Giving a live function code whose free variables differ from those that it had."""

import warnings
from contextlib import nullcontext
from types import CellType, CodeType, FunctionType
from typing import Any

from ...runtime.cpython.objects import set_code_and_closure


def closure_for(function: FunctionType, new: CodeType) -> tuple[CellType, ...] | None:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    if "__class__" in new.co_freevars and "__class__" not in cells:  # it has begun to use `super()`
        if (owner := class_of(function)) is not None:
            cells["__class__"] = CellType(owner)
    return tuple(cells[name] for name in new.co_freevars) if cells.keys() >= set(new.co_freevars) else None


def class_of(function: FunctionType) -> Any:
    space: Any = function.__globals__
    found = None
    for name in function.__code__.co_qualname.split(".")[:-1]:
        if not isinstance(found := space.get(name), type):
            return None
        space = vars(found)
    return found


def install(function: FunctionType, code: CodeType, closure: tuple[CellType, ...]) -> None:
    # From 3.13 it warns when a function becomes a generator.
    with (
        warnings.catch_warnings(action="ignore")
        if function.__code__.co_flags != code.co_flags
        else nullcontext()
    ):
        if function.__code__.co_freevars == code.co_freevars:
            function.__code__ = code
        else:
            set_code_and_closure(function, code, closure)
