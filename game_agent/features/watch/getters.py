"""What a watched property goes by, as far as its code shows."""

from enum import Enum
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from ...inspection.attributes import MISSING, address_of, backing_name, class_attribute, is_a, native_of
from ...inspection.previews import container_kind
from .reading import is_stored, names_read_by, stored_value
from .snapshots import changes_unseen, is_atom, plain_copy
from .write_hooks import can_hook

_PURE_MODULES = ("builtins", "math")
_REACH_ANYWHERE = ("super", "globals", "eval", "exec", "__import__")
_DEEPEST = 6


def has_getter(holder: object, name: str) -> bool:
    kind = type(holder)
    if not can_hook(holder) or is_stored(kind, name) or is_a(holder, tuple):
        return False
    return not backing_name(holder, class_attribute(kind, name)) and stored_value(holder, name) is MISSING


class Reads:
    """It runs none of the game's code."""

    def __init__(self, holder: object, name: str) -> None:
        self.attributes: list[tuple[object, str]] = []  # of other objects
        self.globals: list[tuple[dict[str, Any], str]] = []
        self.contents: list[object] = []  # values that can change in place
        self.are_known = True
        self._holder = holder
        self._followed: set[tuple[int, int]] = set()
        self._read(holder, name, _DEEPEST)

    @property
    def go_beyond_object(self) -> bool:
        return not self.are_known or bool(self.attributes or self.globals or self.contents)

    def objects(self) -> list[object]:
        return [*(holder for holder, _ in self.attributes), *self.contents]

    def _read(self, holder: Any, name: str, depth: int) -> object:
        """The value, if it is stored."""
        if is_a(holder, ModuleType):
            value = object.__getattribute__(holder, "__dict__").get(name, MISSING)
        elif is_a(holder, type):
            value = class_attribute(holder, name)
        elif not can_hook(holder) and (is_atom(holder) or container_kind(holder) or native_of(holder)):
            self._use(holder, MISSING, depth)
            return MISSING
        elif (value := stored_value(holder, name)) is MISSING and not is_stored(type(holder), name):
            if is_a(found := class_attribute(type(holder), name), property):
                self._use(found.fget, holder, depth)
            elif not is_a(holder, Enum):
                self.are_known = False
            return MISSING
        if holder is not self._holder and not _is_definition(value) and not is_a(holder, (Enum, tuple)):
            self.attributes.append((holder, name))
        return value

    def _use(self, value: Any, owner: object, depth: int) -> None:
        """The getter may do anything with it."""
        if type(value) is FunctionType:
            self._call(value, MISSING if is_a(owner, (ModuleType, type)) else owner, depth - 1)
        elif type(value) is BuiltinFunctionType:
            self.are_known &= value.__module__ in _PURE_MODULES
        elif value is not MISSING and not is_a(value, type):
            if plain_copy(value) is MISSING:
                self.are_known = False
            elif changes_unseen(value):
                self.contents.append(value)

    def _call(self, function: FunctionType, first: object, depth: int) -> None:
        code, call = function.__code__, (address_of(function), address_of(first))
        if not depth or code.co_freevars:
            self.are_known = False
        if not self.are_known or call in self._followed:
            return
        self._followed.add(call)
        for is_global, root, *names in names_read_by(code):
            if is_global:
                self.are_known &= root not in _REACH_ANYWHERE
                value = function.__globals__.get(root, MISSING)
                if value is not MISSING and not _is_definition(value):
                    self.globals.append((function.__globals__, root))
            else:  # any other variable has come from what is followed here
                value = first if code.co_argcount and root == code.co_varnames[0] else MISSING
            owner: object = MISSING
            for name in names:
                if value is not MISSING:
                    owner, value = value, self._read(value, name, depth)
            self._use(value, owner, depth)


def _is_definition(value: object) -> bool:
    return is_a(value, (FunctionType, BuiltinFunctionType, type, ModuleType))
