"""Finds out whether something that can write past the checks holds a watched object."""

import gc
import sys
from collections import deque
from collections.abc import Iterable
from functools import partial
from itertools import chain, compress, dropwhile, filterfalse, repeat, starmap, takewhile
from operator import add, is_not
from types import BuiltinFunctionType, CellType, FunctionType, GeneratorType, MethodWrapperType, ModuleType
from typing import Any
from weakref import ProxyTypes, getweakrefs

from ...inspection.attributes import address_of, is_a, module_of, type_name
from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.heap import all_objects
from ...runtime.threads import game_frames, is_agent_frame, stack_of
from .libraries import is_harmless_call, is_harmless_class, is_harmless_namespace, is_native_writer
from .write_hooks import Target, can_hook

LAZY_WRITER = "a function that a stored"
_LEVELS = 3  # as from a cell to a closure to its function
_MOST_A_LEVEL = 50
_COLLECTIONS = (list, tuple, set, frozenset, dict)
_LAZY_CALLERS = {address_of(it) for it in (map, filter, starmap, filterfalse, takewhile, dropwhile)}
_REFERENCES_OF_A_COUNT = 2  # its list's, and the call's


def reference_counts(objects: list[Any]) -> dict[int, int]:
    counts = list(map(add, map(sys.getrefcount, objects), map(_count_proxies, objects)))
    return {address_of(it): count - _REFERENCES_OF_A_COUNT for it, count in zip(objects, counts, strict=True)}


def _count_proxies(value: object) -> int:
    return sum(is_a(each, ProxyTypes) for each in getweakrefs(value))


def find_holders(objects: list[Any], path: Iterable[Any]) -> tuple[str, list[Target]]:
    """One that may write, or else the harmless ones through which a library could get at them.

    It reads the heap.
    """
    own, harmless = set(map(address_of, objects)), list[Target]()
    seen, level = own | set(map(address_of, path)) | {address_of(objects), address_of(path)}, objects
    seen |= _our_calls()
    if any(map(_count_proxies, objects)):
        return "a weak proxy", []
    if holder := _running_library(own) or _lazy_writer():
        return holder, []
    for depth in range(_LEVELS):
        batch, level = tuple(level[:_MOST_A_LEVEL] if depth else level), []
        seen |= {address_of(batch), address_of(level)}
        for each in _referrers(batch) if batch else ():
            if address_of(each) in seen:
                continue
            seen.add(address_of(each))
            if holder := _writer_in(each, own):
                return holder, []
            if is_a(each, (*_COLLECTIONS, CellType)) and not _is_namespace(each):
                level.append(each)
            if (is_a(each, _COLLECTIONS) and not _is_namespace(each)) or can_hook(each):
                harmless.append(Target.of(each))
    return "", harmless


def _referrers(objects: tuple[Any, ...]) -> list[Any]:
    """Another thread's `tuple(…)` fails if it ends while we hold its half-built result.

    So where there is one, tuples are dropped within a single call of C, in which threads do not switch.
    """
    if sys.version_info >= (3, 14) or len(game_frames()) < 2:
        return gc.get_referrers(*objects)
    found, kept = list[Any](), list[Any]()
    find = map(found.extend, starmap(gc.get_referrers, [objects]))
    keep = map(kept.append, compress(found, map(is_not, map(type, found), repeat(tuple))))
    deque(chain(find, keep, map(list.clear, [found])), 0)
    return kept


def _lazy_writer() -> str:
    """A stored `map` calls its function at any later time, on whatever its collections hold by then."""
    callers = all_objects(_LAZY_CALLERS.__contains__, key=address_of)
    writers = (each for each in callers if any(map(is_native_writer, gc.get_referents(each))))
    return next((f"{LAZY_WRITER} `{type_name(type(each))}` calls" for each in writers), "")


def _our_calls() -> set[int]:
    """At a watch's stop, a check or a hook still holds the method that made the write."""
    frames = filter(is_agent_frame, stack_of(sys._getframe(2)))
    values = (value for frame in frames for value in read_locals(frame).values())
    return {address_of(it) for it in values if is_a(it, (BuiltinFunctionType, MethodWrapperType, partial))}


def _running_library(own: set[int]) -> str:
    """The collector does not see the variables of a call that is running."""
    for frame in stack_of(sys._getframe()):
        if is_function_frame(frame) and not is_harmless_namespace(frame.f_globals):
            if not own.isdisjoint(map(address_of, read_locals(frame).values())):
                return frame.f_code.co_qualname
    return ""


def _writer_in(holder: Any, own: set[int]) -> str:
    kind = type(holder)
    if kind is BuiltinFunctionType or kind is MethodWrapperType:
        return f"a stored `{holder.__name__}`" if address_of(holder.__self__) in own else ""
    if kind is partial and is_harmless_call(holder.func):
        return ""
    if kind is FunctionType:
        return "" if is_harmless_namespace(holder.__globals__) else str(holder.__qualname__)
    if kind is GeneratorType and (frame := holder.gi_frame):
        return "" if is_harmless_namespace(frame.f_globals) else str(holder.__qualname__)
    if _is_namespace(holder):
        return "" if is_harmless_namespace(holder) else str(holder["__name__"])
    if is_a(holder, (type, ModuleType)) or is_harmless_class(kind):
        return ""
    return f"a {module_of(kind)}.{type_name(kind)}"


def _is_namespace(holder: Any) -> bool:
    return type(holder) is dict and "__spec__" in holder and type(holder.get("__name__")) is str
