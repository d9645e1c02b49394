"""Giving live functions new code, so that instances, bound methods and stored callbacks all get it."""

import ctypes
import gc
import inspect
from collections.abc import Iterable
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

Swaps = list[tuple[CodeType, CodeType]]  # old, new

_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_FROZEN_BY_PYTHON = 1000  # 3.12 freezes a few hundred objects of its own
_FRAME_NAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}
_increase, _decrease = (
    ctypes.PYFUNCTYPE(None, ctypes.py_object)((name, ctypes.pythonapi)) for name in ("Py_IncRef", "Py_DecRef")
)


def replace_in_parents(swaps: Swaps, parents: Iterable[CodeType]) -> None:
    """Functions that `parents` define from now on get the new code, even in a frame that is running.

    A running frame cannot be given another code object, so the constant is changed in place.
    """
    new_by_old = {id(old): new for old, new in swaps}
    for parent in parents:
        constants = parent.co_consts
        for position, old in enumerate(constants):
            if type(old) is CodeType and (new := new_by_old.get(id(old))):
                slot = id(constants) + tuple.__basicsize__ + position * tuple.__itemsize__
                _increase(new)
                ctypes.c_void_p.from_address(slot).value = id(new)
                _decrease(old)


def replace_in_functions(swaps: Swaps) -> list[Any]:
    """Returns the generators and coroutines that keep the old code. Free variables must match."""
    new_by_old = {id(old): new for old, new in swaps}
    olds = [old for old, _ in swaps]
    holders = gc.get_referrers(*olds)
    for holder in holders:
        if type(holder) is FunctionType and (new := new_by_old.get(id(holder.__code__))):
            holder.__code__ = new
    if any(old.co_flags & _RESUMABLE for old in olds):
        holders = gc.get_referrers(*olds)  # another thread may have made one since
    return [holder for holder in holders if suspended_frame(holder)]


def suspended_frame(holder: Any) -> Any:
    """The frame of a generator or coroutine that has not finished, else None."""
    name = next((name for kind, name in _FRAME_NAMES.items() if type(holder) is kind), None)
    return getattr(holder, name) if name else None


def sees_all_functions() -> bool:
    """`gc.freeze` hides objects from the search for functions."""
    return gc.get_freeze_count() <= _FROZEN_BY_PYTHON
