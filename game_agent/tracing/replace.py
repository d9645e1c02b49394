"""Giving live functions new code, so that instances, bound methods and stored callbacks all get it."""

import gc
import inspect
import operator
from collections.abc import Iterable
from functools import partial
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from ..runtime.cpython.objects import set_constant
from ..runtime.heap import all_objects

Swaps = list[tuple[CodeType, CodeType]]  # old, new

RESUMES = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_FEW = 30  # `get_referrers` compares every reference in the heap with each of its arguments
_FROZEN_BY_PYTHON = 1000  # 3.12 freezes a few hundred objects of its own
_FRAME_NAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}


def replace_in_parents(swaps: Swaps, parents: Iterable[CodeType]) -> None:
    """Functions that `parents` define from now on get the new code, even in a frame that is running.

    A running frame cannot be given another code object, so the constant is changed in place.
    """
    new_by_old = {id(old): new for old, new in swaps}
    for parent in parents:
        for position, old in enumerate(parent.co_consts):
            if type(old) is CodeType and (new := new_by_old.get(id(old))):
                set_constant(parent, position, new)


def replace_in_functions(swaps: Swaps) -> list[Any]:
    """Returns the generators and coroutines that keep the old code. Free variables must match."""
    new_by_old = {id(old): new for old, new in swaps}
    olds = [old for old, _ in swaps]
    holders = holders_of(olds)
    for holder in holders:
        if type(holder) is FunctionType and (new := new_by_old.get(id(holder.__code__))):
            holder.__code__ = new
    if any(old.co_flags & RESUMES for old in olds):
        holders = holders_of(olds)  # another thread may have made one since
    return [holder for holder in holders if suspended_frame(holder)]


def holders_of(codes: list[CodeType]) -> list[Any]:
    """The functions, generators and coroutines that have this code, among other things."""
    if len(codes) <= _FEW:
        return gc.get_referrers(*codes) if codes else []
    wanted = set(map(id, codes))
    functions = [each for each in all_of_type(FunctionType) if id(each.__code__) in wanted]
    resumable = [code for code in codes if code.co_flags & RESUMES]
    return functions + [
        each for each in (gc.get_referrers(*resumable) if resumable else ()) if suspended_frame(each)
    ]


def all_of_type(kind: type) -> list[Any]:
    return all_objects(partial(operator.is_, kind))


def suspended_frame(holder: Any) -> Any:
    """The frame of a generator or coroutine that has not finished, else None."""
    name = next((name for kind, name in _FRAME_NAMES.items() if type(holder) is kind), None)
    return getattr(holder, name) if name else None


def sees_all_functions() -> bool:
    """`gc.freeze` hides objects from the search for functions."""
    return gc.get_freeze_count() <= _FROZEN_BY_PYTHON
