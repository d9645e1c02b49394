"""Choosing what `vars(cls)` gives. `type` keeps its own descriptor, which `inspect` checks."""

import ctypes
from collections.abc import Callable
from types import GetSetDescriptorType
from typing import Any

from .objects import c_api, keep_for_good, set_field

_Definition = (
    ctypes.c_void_p * 5
)  # a PyGetSetDef: name, getter, setter, doc, and the getter's second argument
_GETTER, _ARGUMENT = 1, 4
_definition = ctypes.c_void_p.from_address(
    id(vars(type)["__dict__"]) + GetSetDescriptorType.__basicsize__ - ctypes.sizeof(ctypes.c_void_p)
)
_PLAIN: Any = _definition.value
_new_descriptor = c_api("PyDescr_NewGetSet", ctypes.py_object, ctypes.py_object, ctypes.c_void_p)

real_namespace: Callable[[type], Any] = _new_descriptor(type, _PLAIN).__get__


def set_proxied(proxy: object, mapping: object) -> None:
    """Gives a `mappingproxy` another mapping."""
    set_field(id(proxy) + object.__basicsize__, mapping)


class NamespaceSwitch:
    """A ctypes callback could not raise, so the getter is `divmod(cls, self)`, which no metaclass answers."""

    def __init__(self, namespace_of: Callable[[type], object]) -> None:
        self._namespace_of = namespace_of
        self._ours = _Definition(*_Definition.from_address(_PLAIN))
        self._ours[_GETTER] = ctypes.cast(ctypes.pythonapi["PyNumber_Divmod"], ctypes.c_void_p)
        self._ours[_ARGUMENT] = id(self)
        keep_for_good(self)  # Python may use it to its very end

    def __rdivmod__(self, kind: type) -> object:
        return self._namespace_of(kind)

    def turn(self, is_on: bool) -> None:
        _definition.value = ctypes.addressof(self._ours) if is_on else _PLAIN
