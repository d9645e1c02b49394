"""Changing what Python treats as fixed: a class written in C, a code object's constant, a closure."""

import ctypes
import gc
import operator
from collections import deque
from collections.abc import Callable
from functools import partial
from time import sleep
from types import CellType, CodeType, FunctionType
from typing import Any

IMMUTABLE_TYPE = 1 << 8  # of a class's `__flags__`
_METHOD_DESCRIPTOR = 1 << 17
_HASH_SLOT = 59  # Py_tp_hash
_HASH_OFFSET = object.__basicsize__ + 13 * ctypes.sizeof(ctypes.c_void_p)  # of `tp_hash` in a class
_FLAGS_OFFSET = object.__basicsize__ + 19 * ctypes.sizeof(ctypes.c_void_p)  # of `tp_flags`
_NEW_SLOT = 65  # as in typeslots.h
_WITH_SLOTS = ("__init__", "__new__", "__repr__", "__str__")  # which only Python itself fills


def c_api(name: str, result: Any, *arguments: Any) -> Any:
    """A prototype of our own, since the game may set other types on those of `ctypes.pythonapi`."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_type_modified, _increase, _decrease = (
    c_api(name, None, ctypes.py_object) for name in ("PyType_Modified", "Py_IncRef", "Py_DecRef")
)
_get_slot = c_api("PyType_GetSlot", ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
_set_closure = c_api("PyFunction_SetClosure", ctypes.c_int, ctypes.py_object, ctypes.py_object)
# `frame.f_code` raises an audit event, and while our hook runs another thread can.
code_of = c_api("PyFrame_GetCode", ctypes.py_object, ctypes.py_object)


def set_on_class(kind: type, name: str, value: object, *, delete: bool = False) -> None:
    """Past any metaclass, and also on a class written in C."""
    if kind.__flags__ & IMMUTABLE_TYPE and name in _WITH_SLOTS:
        flags = _flags_of(kind)
        flags.value &= ~IMMUTABLE_TYPE
        try:
            set_on_class(kind, name, value, delete=delete)
        finally:
            flags.value |= IMMUTABLE_TYPE
    elif kind.__flags__ & IMMUTABLE_TYPE:
        namespace = gc.get_referents(vars(kind))[0]
        namespace[name] = value
        if delete:
            del namespace[name]
        _type_modified(kind)
    elif delete:
        type.__delattr__(kind, name)
    else:
        type.__setattr__(kind, name, value)


def _flags_of(kind: type) -> ctypes.c_ulong:
    flags = ctypes.c_ulong.from_address(id(kind) + _FLAGS_OFFSET)
    if flags.value != kind.__flags__:
        raise RuntimeError("this Python lays out a class in an unknown way")
    return flags


def call_without_binding(kind: type) -> None:
    """Where an object of this class is a method, Python calls it as it does a function: past `__get__`."""
    _flags_of(kind).value |= _METHOD_DESCRIPTOR


def make_new_patchable(kind: type) -> None:
    """The `__new__` of a class written in C calls its slot, which after a patch would lead to the patch."""
    if type(vars(kind).get("__new__")) is not staticmethod:
        new = ctypes.PYFUNCTYPE(*[ctypes.py_object] * 4)(_get_slot(kind, _NEW_SLOT))
        set_on_class(kind, "__new__", staticmethod(lambda cls, /, *args, **kwargs: new(cls, args, kwargs)))


def hash_through_method(kind: type, *, has_own: bool = False) -> Callable[[], None]:
    """A class that has inherited its hash now calls `__hash__`, as a new class would. Returns the undo."""
    slot = ctypes.c_void_p.from_address(id(kind) + _HASH_OFFSET)
    undo = partial(setattr, slot, "value", slot.value)
    if slot.value == _get_slot(kind, _HASH_SLOT) and (has_own or slot.value == _get_slot(object, _HASH_SLOT)):
        slot.value = _get_slot(_HasHashMethod, _HASH_SLOT)
    return undo


def hashes_by_address(kind: type) -> bool:
    """With no call that could give a recorded one. So does None before Python 3.12."""
    return bool(_get_slot(kind, _HASH_SLOT) == _get_slot(object, _HASH_SLOT))


class HashSwitch:
    """For a class whose `__hash__` gives what `object`'s own would: it skips that call for a while."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self._slot = ctypes.c_void_p.from_address(id(kind) + _HASH_OFFSET)
        self._direct, self._by_method = _get_slot(object, _HASH_SLOT), _get_slot(_HasHashMethod, _HASH_SLOT)

    def skip_method(self) -> None:
        self._slot.value = self._direct

    def use_method(self) -> None:
        self._slot.value = self._by_method


class _HasHashMethod:
    def __hash__(self) -> int:
        return 0


def first_field(instance: object) -> int:
    """Of an object whose struct starts with an `int`, and whose class has no getter for it."""
    return ctypes.c_int.from_address(id(instance) + object.__basicsize__).value


def set_constant(code: CodeType, position: int, value: object) -> None:
    set_field(id(code.co_consts) + tuple.__basicsize__ + position * tuple.__itemsize__, value)


def set_field(address: int, value: object) -> None:
    old = ctypes.py_object.from_address(address).value
    _increase(value)
    ctypes.c_void_p.from_address(address).value = id(value)
    _decrease(old)


def keep_for_good(value: object) -> None:
    _increase(value)


def set_code_and_closure(function: FunctionType, code: CodeType, closure: tuple[CellType, ...]) -> None:
    steps: Any = (
        partial(_set_closure, function, closure or None),
        partial(setattr, function, "__code__", code),
    )
    # A call between the two steps would crash. Take the GIL afresh, so that it stays ours for both.
    sleep(0)
    deque(map(operator.call, steps), 0)
