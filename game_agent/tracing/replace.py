"""Giving live functions new code, so that instances, bound methods and stored callbacks all get it."""

import gc
import inspect
import operator
from collections.abc import Iterable
from functools import partial
from itertools import chain, compress, repeat, starmap
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any
from weakref import ref

from ..runtime.cpython.objects import set_constant
from ..runtime.heap import all_objects
from ..runtime.threads import renew_turn

Swaps = list[tuple[CodeType, CodeType]]  # old, new

RESUMES = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_FEW = 30  # `get_referrers` compares every reference in the heap with each of its arguments
_FROZEN_BY_PYTHON = 1000  # 3.12 freezes a few hundred objects of its own
_FRAME_NAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}
_UNDER_WAY = [f"{kind}_{state}" for kind in ("gi", "cr", "ag") for state in ("suspended", "running")]


def replace_in_parents(swaps: Swaps, parents: Iterable[CodeType]) -> None:
    """Functions that `parents` define from now on get the new code, even in a frame that is running.

    A running frame cannot be given another code object, so the constant is changed in place.
    """
    new_by_old = {id(old): new for old, new in swaps}
    for parent in parents:
        for position, old in enumerate(parent.co_consts):
            if type(old) is CodeType and (new := new_by_old.get(id(old))):
                set_constant(parent, position, new)


def replace_in_functions(swaps: Swaps) -> list[ref[Any]]:
    """Returns the generators and coroutines that keep the old code. Free variables must match."""
    new_by_old = {id(old): new for old, new in swaps}
    olds = [old for old, _ in swaps]
    holders = holders_of(olds)
    for weak in holders:
        renew_turn()  # `__code__` is audited, so this cannot be done all in C
        if type(holder := weak()) is FunctionType and (new := new_by_old.get(id(holder.__code__))):
            holder.__code__ = new
        del holder
    if any(old.co_flags & RESUMES for old in olds):
        holders = holders_of(olds)  # another thread may have made one since
    return list(filter(is_unfinished, holders))


def holders_of(codes: list[CodeType]) -> list[ref[Any]]:
    """Their functions, generators and coroutines. Weakly, since what a running game drops has to die then."""
    if len(codes) <= _FEW:
        return _weak_referrers(codes)
    wanted = set(map(id, codes))
    functions = all_objects(partial(operator.is_, FunctionType), weakly=True)
    resumable = _weak_referrers([code for code in codes if code.co_flags & RESUMES])
    return [weak for weak in functions if id(code_of_function(weak)) in wanted] + list(
        filter(is_unfinished, resumable)
    )


def _weak_referrers(codes: list[CodeType]) -> list[ref[Any]]:
    """All in C, so that no other thread runs while we hold them."""
    found: list[Any] = []
    fill = map(found.extend, starmap(gc.get_referrers, [codes] if codes else []))
    holders = compress(found, map({FunctionType, *_FRAME_NAMES}.__contains__, map(type, found)))
    return list(filter(None, chain(fill, map(ref, holders), map(operator.call, [found.clear]))))


def is_unfinished(weak: ref[Any]) -> bool:
    """Of a generator or coroutine. One that is under way is told in C, and so is never held."""
    is_under_way = any(map(getattr, map(operator.call, repeat(weak)), _UNDER_WAY, repeat(False)))
    return is_under_way or bool(suspended_frame(weak()))


def code_of_function(weak: ref[Any]) -> CodeType | None:
    renew_turn()
    return function.__code__ if type(function := weak()) is FunctionType else None


def code_of_resumable(weak: ref[Any]) -> CodeType | None:
    renew_turn()
    return frame.f_code if (frame := suspended_frame(weak())) else None


def all_of_type(kind: type) -> list[Any]:
    return all_objects(partial(operator.is_, kind))


def suspended_frame(holder: Any) -> Any:
    """The frame of a generator or coroutine that has not finished, else None."""
    name = next((name for kind, name in _FRAME_NAMES.items() if type(holder) is kind), None)
    return getattr(holder, name) if name else None


def sees_all_functions() -> bool:
    """`gc.freeze` hides objects from the search for functions."""
    return gc.get_freeze_count() <= _FROZEN_BY_PYTHON
