"""Python calls the constructor of a class written in C through a slot, and so passes any patch by."""

import ctypes
from typing import Any

from .objects import c_api, set_on_class

_SLOTS = {"__init__": 60, "__new__": 65}  # as in typeslots.h
_get_slot = c_api("PyType_GetSlot", ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
_New = ctypes.PYFUNCTYPE(*[ctypes.py_object] * 4)


class _Ordinary:
    """Its slots look the two methods up by name."""

    def __new__(cls) -> Any: ...

    def __init__(self) -> None: ...


def make_patchable(kind: type, name: str) -> None:
    """From now on, the class's own `__init__` or `__new__` is looked up by name."""
    native, by_name = _get_slot(kind, _SLOTS[name]), _get_slot(_Ordinary, _SLOTS[name])
    if native == by_name:
        return
    if name == "__new__":  # the one that it has would call the slot again
        new = _New(native)
        set_on_class(kind, name, staticmethod(lambda cls, /, *args, **kwargs: new(cls, args, kwargs)))
    words = ctypes.cast(id(kind), ctypes.POINTER(ctypes.c_void_p))
    words[next(at for at in range(type.__basicsize__) if words[at] == native)] = by_name
