"""Which code may write to an object that it is given, with no check to tell of that."""

import sys
from operator import attrgetter, itemgetter
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    WrapperDescriptorType,
)
from typing import Any

from ...engines.registry import engines
from ...inspection.attributes import MISSING, class_attribute, is_a, module_of, type_name
from ...runtime.cpython.namespaces import real_namespace
from .reading import sounds_like_effect, stored_value
from .statements import IN_PLACE_METHODS, LIST_SETTERS, SUPER

# These leave their arguments as they are, but for the functions and attributes below.
_HARMLESS_PACKAGES = frozenset(
    (
        *("hitstop", "pygame", "arcade", "pyglet", "numpy", "pyray", "raylib", "pyxel", "tcod"),
        *("builtins", "sys", "time", "types", "typing", "abc", "enum", "dataclasses"),
        *("weakref", "_weakref", "_weakrefset"),
        *("math", "random", "itertools", "collections", "_collections", "copy", "json", "logging", "pprint"),
        *("marshal", "pickle", "_pickle", "os", "pathlib", "re", "statistics", "inspect", "traceback"),
    )
)
WRITERS = (
    *("setattr", "delattr", "exec", "eval", "shuffle", "readinto", "recv_into"),
    *("__getattribute__", "getmembers"),  # these give its methods
    # These keep an argument, and write to it or hand it on later.
    *("memoryview", "frombuffer", "ChainMap", "proxy", "MethodType", "finalize"),
    *("schedule", "schedule_once", "schedule_interval"),
)
WRITING_OPERATORS = (
    "setitem",
    "delitem",
    "call",
    "iconcat",
    *(it.strip("_") for it in IN_PLACE_METHODS.values()),
)
SET_BY_PYGAME = ("dirty", "radius", "_layer")  # on a sprite, by its groups and by collision tests
_NATIVE_METHODS = (MethodDescriptorType, WrapperDescriptorType)


def is_harmless_module(name: object) -> bool:
    """The game's own is, since it has checks."""
    if type(name) is not str:
        return False
    return name.partition(".")[0] in _HARMLESS_PACKAGES or engines.services.game_modules.has_module(name)


def is_harmless_namespace(namespace: dict[str, Any]) -> bool:
    is_games = engines.services.game_modules.has_namespace(namespace)
    return is_games or is_harmless_module(namespace.get("__name__"))


def is_roaming_module(name: object) -> bool:
    """A library's, which unlike Python's own may write to objects that it was not handed."""
    is_pythons = type(name) is str and name.partition(".")[0] in sys.stdlib_module_names
    return not (is_pythons or is_harmless_module(name))


def is_roaming_namespace(namespace: dict[str, Any]) -> bool:
    return not is_harmless_namespace(namespace) and is_roaming_module(namespace.get("__name__"))


def is_harmless_class(kind: type) -> bool:
    bases = kind.__mro__[:-1]
    return all(is_harmless_module(module_of(it)) and type_name(it) not in WRITERS for it in bases)


def is_harmless_call(root: Any, names: tuple[str, ...] = ()) -> bool:
    """Of `root.a.b(…)`. False where it takes the game's code to say what is called."""
    if root is MISSING:
        return False
    if names[:1] == (SUPER,):
        spaces = map(real_namespace, type(root).__mro__[:-1])
        return all(_is_harmless(space[names[1]], is_bound=True) for space in spaces if names[1] in space)
    value = root
    for name in names:
        if is_a(value, type):
            value = class_attribute(value, name)
        elif (stored := stored_value(value, name)) is not MISSING:
            value = stored
        else:
            return name is names[-1] and _is_harmless(class_attribute(type(value), name), is_bound=True)
    return _is_harmless(value)


def may_write_if_handed_on(function: Any) -> bool:
    """To `map` or the like, which is trusted no further than what it calls."""
    if is_a(function, _NATIVE_METHODS):
        return sounds_like_effect(function.__name__) or function.__name__.startswith(("__set", "__del"))
    if type(function) is BuiltinFunctionType and function.__module__ == "_operator":
        return function.__name__ in WRITING_OPERATORS
    if function is getattr:  # which may give a method
        return True
    return callable(function) and not (is_a(function, (attrgetter, itemgetter)) or _is_harmless(function))


def is_native_writer(function: Any) -> bool:
    """Of its first argument, as `list.append` is. `setattr` is left out, since the agent maps that itself."""
    if type(function) is BuiltinFunctionType and function.__module__:
        is_operator = function.__module__ == "_operator" and function.__name__ != "call"
        return function.__name__ in (WRITING_OPERATORS if is_operator else LIST_SETTERS)
    return is_a(function, _NATIVE_METHODS) and may_write_if_handed_on(function)


def _is_harmless(callee: Any, *, is_bound: bool = False) -> bool:
    kind = type(callee)
    if kind is MethodType or kind is classmethod or kind is staticmethod:
        return _is_harmless(callee.__func__, is_bound=True)
    if kind is FunctionType:
        if callee.__name__ in WRITERS:
            return engines.services.game_modules.has_namespace(callee.__globals__)
        return is_harmless_namespace(callee.__globals__)
    if kind is BuiltinFunctionType:
        if callee.__module__ is None:
            return is_harmless_class(type(callee.__self__))
        return callee.__name__ not in WRITERS and is_harmless_module(callee.__module__)
    if is_a(callee, _NATIVE_METHODS):  # `list.append(bag, 1)` writes to its argument
        return is_bound and is_harmless_class(callee.__objclass__)
    if is_a(callee, type):
        return callee is not MethodType and is_harmless_class(callee)
    return type(call := class_attribute(kind, "__call__")) is FunctionType and _is_harmless(call)
