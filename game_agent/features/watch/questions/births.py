"""Hears of each new instance of a class that is written in Python. An errand never has to undo that."""

import builtins
from collections.abc import Callable
from enum import Enum
from threading import get_ident
from typing import Any

from ....inspection.attributes import MISSING, address_of
from ....runtime.classes import with_subclasses
from ....runtime.hidden_methods import Hidden, hide_methods
from ....runtime.patcher import Patcher
from ....runtime.threads import in_agent
from ....world.gate import gate
from ..write_hooks import is_written_in_python
from .routes import name_of_class


def hear_births(name: str, on_birth: Callable[[object], None]) -> bool:
    """Also if a `class` statement is yet to make it. False if it is there, and cannot tell."""
    build_class = builtins.__build_class__

    def build(*arguments: Any, **options: Any) -> Any:
        kind = build_class(*arguments, **options)
        if isinstance(kind, type) and name_of_class(kind) == name:
            _hook(kind, name, on_birth)
        return kind

    builtins.__build_class__ = build
    kinds = [each for each in with_subclasses(object) if name_of_class(each) == name]
    are_hooked = [_hook(each, name, on_birth) for each in kinds]
    for each in kinds:
        _hide_hook(each)
    return all(are_hooked)


def _hook(kind: Any, name: str, on_birth: Callable[[object], None]) -> bool:
    if not is_written_in_python(kind) or issubclass(kind, Enum | type):
        return False
    has_own, plain = "__new__" in vars(kind), kind.__new__
    seen: set[int] = set()

    def __new__(made: Any, /, *arguments: object, **options: object) -> object:
        # A subclass may have other parents. With slots, a dataclass is a copy of the class that was hooked.
        new = super(kind, made).__new__ if not has_own and type.__subclasscheck__(kind, made) else plain
        value = new(made) if new is object.__new__ else new(made, *arguments, **options)
        if address_of(made) not in seen:  # only now, so that a decorator copies it
            seen.add(address_of(made))
            _hide_hook(made)
        lane = gate.lanes.get(get_ident())
        is_games = lane and (lane.acts_for_user or not (lane.is_aside or get_ident() in in_agent))
        if is_games and name_of_class(type(value)) == name:
            on_birth(value)
        return value

    type.__setattr__(kind, "__new__", _New(vars(kind).get("__new__", MISSING), __new__))
    return True


def _hide_hook(kind: type) -> None:
    for base in kind.__mro__:
        if type(vars(base).get("__new__")) is _New:
            hide_methods(base, Patcher())


class _New(Hidden):
    def __init__(self, below: object, function: object) -> None:
        super().__init__(below)
        self._function = function

    def __get__(self, instance: object, kind: object = None) -> object:
        return self._function
