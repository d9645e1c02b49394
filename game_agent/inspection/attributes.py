"""An object's attributes, read so that none of the game's code runs: no property, no `__getattr__`."""

from _thread import _local
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    WrapperDescriptorType,
)
from typing import Any

from ...protocol.messages.base import record
from ..engines.views import View, views
from ..runtime.classes import MISSING as MISSING
from ..runtime.classes import address_of as address_of
from ..runtime.classes import is_a as is_a
from ..runtime.cpython.namespaces import real_namespace

_METHODS = (
    *(FunctionType, BuiltinFunctionType, MethodDescriptorType, WrapperDescriptorType),
    *(ClassMethodDescriptorType, classmethod, staticmethod),
)
_mro_of = type.__dict__["__mro__"].__get__
module_of = type.__dict__["__module__"].__get__
type_name = type.__dict__["__name__"].__get__
_PLAIN_GETTER = (lambda self: self.name).__code__.co_code


@record
class Property:
    """An attribute that takes code to read."""

    owner: object
    name: str


def class_attribute(kind: type, name: str) -> Any:
    for space in map(real_namespace, _mro_of(kind)):
        if name in space:
            return space[name]
    return MISSING


def class_attributes(kind: type) -> dict[str, Any]:
    return {name: value for base in reversed(_mro_of(kind)) for name, value in real_namespace(base).items()}


def native_of(value: object) -> tuple[type, View] | None:
    """The class written in C that it belongs to, and the view that shows it."""
    for kind in _mro_of(type(value)):
        if view := views.get(f"{str(module_of(kind)).partition('.')[0]}.{type_name(kind)}"):
            return kind, view.narrowed(value) if view.narrowed else view
    return None


def instance_dict(value: object) -> dict[Any, Any]:
    if is_a(value, _local):  # on a thread that has not used it yet, any read runs its class's `__init__`
        if type(class_attribute(type(value), "__init__")) is FunctionType:
            return {"(this thread)": Property(value, "__dict__")}
        return dict(vars(_local)["__getattribute__"](value, "__dict__"))
    descriptor = class_attribute(type(value), "__dict__")
    if not is_a(descriptor, (GetSetDescriptorType, MemberDescriptorType)):
        return {}
    namespace = descriptor.__get__(value)
    return namespace if type(namespace) is dict else dict(namespace or {})


def attributes(value: object, *, with_methods: bool = False) -> dict[str, Any]:
    """Its own first, then its class's. What would run code is a `Property`."""
    is_class = is_a(value, type)
    own = {} if is_class else dict(instance_dict(value))
    found = {name: item for name, item in own.items() if type(name) is str and not _is_special(name)}
    for name, item in class_attributes(value if is_class else type(value)).items():  # type: ignore[arg-type]
        if type(name) is not str or _is_special(name) or name == "_abc_impl":
            continue
        if is_class or class_attribute(type(item), "__get__") is MISSING:
            if with_methods or not is_a(item, _METHODS):
                found.setdefault(name, item)
        elif type(item) is MemberDescriptorType:
            try:
                found[name] = item.__get__(value)
            except (AttributeError, TypeError):  # an empty slot
                continue
        elif (backing := backing_name(value, item)) in own:
            found[name] = own[backing]
            if not with_methods:
                found.pop(backing, None)
        elif not is_a(item, _METHODS):
            if name not in found or class_attribute(type(item), "__set__") is not MISSING:
                found[name] = Property(value, name)
        elif with_methods:
            found.setdefault(name, item)
    return found


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def backing_name(value: object, descriptor: object) -> str:
    """The attribute behind a property that only returns it, as pygame-ce's `Sprite.rect` does."""
    getter = descriptor.fget if type(descriptor) is property else None
    if type(getter) is not FunctionType or getter.__code__.co_code != _PLAIN_GETTER:
        return ""
    name, kind = getter.__code__.co_names[0], type(value)
    is_plain = class_attribute(kind, "__getattribute__") is object.__getattribute__
    return (
        name if is_plain and class_attribute(type(class_attribute(kind, name)), "__set__") is MISSING else ""
    )
