"""Replacing an engine's or Python's functions, in a way that can be undone."""

from collections.abc import Callable
from functools import update_wrapper
from types import FunctionType
from typing import Any

from .ownership import Ownership

_MISSING = object()


class StandIn(staticmethod):  # type: ignore[type-arg]
    """Like the built-in that it replaces, it does not bind when kept on a class, and it pickles by name."""

    def __reduce__(self) -> str:
        return self.__name__


class Patcher:
    def __init__(self) -> None:
        self._undo: list[tuple[Any, str, object, object]] = []
        self._replaced: dict[int, tuple[object, object]] = {}

    def replace(self, owner: Any, name: str, value: object) -> None:
        self._undo.append((owner, name, value, vars(owner).get(name, _MISSING)))
        setattr(owner, name, value)

    def wrap(self, owner: Any, name: str, around: Callable[..., Any]) -> None:
        """Calls of a module's function, or of a method written in Python, go to `around(original, ...)`."""
        original = getattr(owner, name)

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return around(original, *args, **kwargs)

        self.stand_in(owner, name, wrapper)

    def stand_in(self, owner: Any, name: str, value: Any) -> None:
        original = getattr(owner, name)
        if type(value) is FunctionType:
            update_wrapper(value, original)
            value = value if isinstance(owner, type) else StandIn(value)
        self._replaced[id(original)] = original, value
        self.replace(owner, name, value)

    def catch_up(self, ownership: Ownership) -> None:
        """Reach the names that the game imported before we came."""
        for module in ownership.modules():
            own = [each for each in vars(module).values() if type(each) is type and ownership.has_class(each)]
            for holder in (module, *own):
                for name, value in list(vars(holder).items()):
                    while id(value) in self._replaced:
                        value = self._replaced[id(value)][1]
                        self.replace(holder, name, value)

    def undo(self) -> None:
        """What the game has replaced since then stays."""
        self._replaced.clear()
        while self._undo:
            owner, name, value, before = self._undo.pop()
            if vars(owner).get(name) is value:
                delattr(owner, name) if before is _MISSING else setattr(owner, name, before)
