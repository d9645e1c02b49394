"""Reading an attribute or an item for a watch, which runs only such code of the game's as shows no effect."""

import dis
from functools import lru_cache
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from ....protocol.errors import LocalError
from ...inspection.attributes import MISSING, backing_name, class_attribute, instance_dict, is_a
from ...tracing.script import walk_codes

_WRITES = (
    *("STORE_ATTR", "STORE_GLOBAL", "STORE_SUBSCR", "STORE_SLICE"),
    *("DELETE_ATTR", "DELETE_GLOBAL", "DELETE_SUBSCR"),
)
_CALLS_WITH_EFFECTS = frozenset(
    (
        *("setattr", "__setattr__", "delattr", "next", "print", "open", "input", "send", "write", "read"),
        *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "put", "get_nowait"),
        *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse"),
        *("random", "randint", "randrange", "uniform", "choice", "choices", "shuffle", "sample"),
    )
)
_LOCKS = "has a `with` or takes a lock, and a writer that holds that lock would hang"
_CACHES = "fills a cache"
_DEEPEST = 4
_LruCache = type(lru_cache(len))


def read_attribute(holder: object, name: str) -> Any:
    """MISSING for one that is filled in when the game first reads it. Raises LocalError for other effects."""
    effect = _effect_of_reading(holder, name, _DEEPEST)
    if effect and is_filled_on_demand(holder, name):
        return MISSING
    _refuse(effect, f"the getter of {name}")
    return getattr(holder, name)


def read_item(holder: Any, key: object) -> Any:
    if is_a(holder, dict) and not dict.__contains__(holder, key):  # a defaultdict would add it
        raise KeyError(key)
    _refuse(_effect_of_call(class_attribute(type(holder), "__getitem__"), [holder], _DEEPEST), "__getitem__")
    return holder[key]


def is_filled_on_demand(holder: object, name: str) -> bool:
    """As by `cached_property`, or by a `__getattr__` that fills a slot, and not yet."""
    found = class_attribute(type(holder), name)
    is_setter = class_attribute(type(found), "__set__") is not MISSING
    may_fill = type(found) is MemberDescriptorType or (found is not MISSING and not is_setter)
    return may_fill and _stored(holder, name) is MISSING and bool(_effect_of_reading(holder, name, _DEEPEST))


def is_stored(kind: type, name: str) -> bool:
    """In the object itself, with no code to read or write it."""
    found = class_attribute(kind, name)
    if found is MISSING:
        return class_attribute(kind, "__getattr__") is MISSING
    return type(found) is MemberDescriptorType or class_attribute(type(found), "__get__") is MISSING


def stored_value(holder: object, name: str) -> Any:
    """MISSING where it takes the game's code to say what the attribute gives."""
    return _stored(holder, backing_name(holder, class_attribute(type(holder), name)) or name)


def shows_effect(code: CodeType) -> bool:
    """In its own instructions."""
    return bool(_study(code)[0])


def names_read_by(code: CodeType) -> list[list[Any]]:
    """Each `a.b.c` in it: whether `a` is a global, and then the names."""
    return _study(code)[1]


def sounds_like_effect(name: str) -> bool:
    """Of a function that is written in C."""
    return name in _CALLS_WITH_EFFECTS or name.endswith("_ip") or name.startswith(("set", "getrand", "__i"))


def _refuse(effect: str, reader: str) -> None:
    if effect:
        raise LocalError(f"{reader} {effect}; watch the attribute behind it")


def _effect_of_reading(holder: object, name: str, depth: int) -> str:
    kind = type(holder)
    found = class_attribute(kind, name)
    if effect := _effect_of_call(class_attribute(kind, "__getattribute__"), [holder], depth):
        return effect
    if is_a(found, property):
        return _effect_of_call(found.fget, [holder], depth)
    if _stored(holder, name) is not MISSING:
        return ""
    if found is MISSING or type(found) is MemberDescriptorType:
        return _effect_of_call(class_attribute(kind, "__getattr__"), [holder], depth)
    return _effect_of_call(class_attribute(type(found), "__get__"), [found, holder], depth)


def _stored(holder: object, name: str) -> Any:
    """What the attribute gives, if it takes none of the game's code to say so."""
    found = class_attribute(type(holder), name)
    if type(found) is MemberDescriptorType:
        try:
            return found.__get__(holder)
        except AttributeError:
            return MISSING
    if class_attribute(type(found), "__set__") is not MISSING:
        return MISSING
    is_plain = class_attribute(type(found), "__get__") is MISSING or is_a(found, (FunctionType, _LruCache))
    return instance_dict(holder).get(name, found if is_plain else MISSING)


def _effect_of_call(function: Any, arguments: list[object], depth: int) -> str:
    """It follows the names that start from these arguments or from a global."""
    if type(function) is _LruCache:
        return _CACHES
    if type(function) is not FunctionType or not depth:
        return ""
    code = function.__code__
    effect, paths = _study(code)
    known = dict(zip(code.co_varnames, arguments, strict=False))
    for is_global, first, *names in () if effect else paths:
        holder, value = MISSING, (function.__globals__ if is_global else known).get(first, MISSING)
        for name in names:
            if value is not MISSING:
                effect = effect or _effect_of_reading(value, name, depth - 1)
                holder, value = value, _stored(value, name)
        owner = [] if holder is MISSING or is_a(holder, (ModuleType, type)) else [holder]
        effect = effect or _effect_of_call(value, owner, depth - 1)
    return effect


@lru_cache(256)
def _study(code: CodeType) -> tuple[str, list[list[Any]]]:
    """Its own effect, and the names that it reads."""
    paths: list[list[Any]] = []
    for each in walk_codes([code]):
        path = None
        for step in dis.get_instructions(each):
            operation, name = step.opname, step.argval
            is_name = operation in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_GLOBAL")
            if operation == "WITH_EXCEPT_START" or (is_name and name == "acquire"):
                return _LOCKS, []
            if operation in _WRITES or (operation == "STORE_DEREF" and name in code.co_freevars):
                return "assigns to something", []
            if _may_be_called(step) and name in _CALLS_WITH_EFFECTS:
                return f"uses {name}", []
            if operation == "LOAD_GLOBAL" or "LOAD_FAST" in operation or operation == "LOAD_DEREF":
                if type(name) is tuple and operation.startswith("LOAD"):  # two at once
                    paths.append([False, name[0]])
                paths.append(path := [is_name, name[-1] if type(name) is tuple else name])
            elif is_name and path:
                path.append(name)
            elif operation != "EXTENDED_ARG":
                path = None
    return "", paths


def _may_be_called(step: dis.Instruction) -> bool:
    is_method = step.opname == "LOAD_ATTR" and "NULL" in step.argrepr  # from 3.12
    return is_method or step.opname in ("LOAD_METHOD", "LOAD_GLOBAL")
