"""Seeing through what decorators have made of a function."""

import functools
from contextlib import suppress
from types import FunctionType, MethodType
from typing import Any

from ...inspection.attributes import instance_dict, is_a

CACHE: Any = type(functools.cache(int))
_PARTS: dict[Any, tuple[str, ...]] = {
    property: ("fget", "fset", "fdel"),
    (classmethod, staticmethod, MethodType): ("__func__",),
    CACHE: ("__wrapped__",),
    (functools.cached_property, functools.partial, functools.partialmethod): ("func",),
    functools.singledispatchmethod: ("func",),
}


def layers(value: object) -> list[Any]:
    """It, and all that it calls through. An object of another kind may hold a copy or compiled code."""
    found, waiting = {}, [value]
    while waiting:
        if id(layer := waiting.pop()) in found:
            continue
        found[id(layer)] = layer
        if type(layer) is FunctionType:
            waiting.append(vars(layer).get("__wrapped__"))
            for cell in layer.__closure__ or ():
                with suppress(ValueError):  # it is empty
                    waiting.append(cell.cell_contents)
        for kinds, names in _PARTS.items():
            if is_a(layer, kinds):
                waiting += [getattr(layer, name, None) for name in names]
    return list(found.values())


def wrapped_by(value: object) -> object:
    """The function that an object says it stands for, as Numba's do. It may no longer run that code."""
    is_object = callable(value) and not is_a(value, (FunctionType, type))
    return instance_dict(value).get("__wrapped__") if is_object else None


def functions_in(value: object) -> list[FunctionType]:
    return [layer for layer in layers(value) if type(layer) is FunctionType]
