"""Replacing an engine's or Python's functions, in a way that can be undone."""

import ctypes
import gc
from collections.abc import Callable
from functools import update_wrapper
from types import FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .ticks.ownership import Ownership

_MISSING = object()
_IMMUTABLE_TYPE = 1 << 8
_type_modified = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyType_Modified", ctypes.pythonapi))


class StandIn(staticmethod):  # type: ignore[type-arg]
    """Like the built-in that it replaces, it does not bind when kept on a class, and it pickles by name."""

    def __reduce__(self) -> str:
        return self.__name__


class Patcher:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        self._replaced: dict[int, tuple[object, object]] = {}

    def replace(self, owner: Any, name: str, value: object) -> None:
        """On `undo`, what the game has replaced since then stays."""
        before = vars(owner).get(name, _MISSING)
        self.on_undo(lambda: vars(owner).get(name) is value and _assign(owner, name, before))
        _assign(owner, name, value)

    def on_undo(self, step: Callable[[], object]) -> None:
        self._undo.append(step)

    def wrap(self, owner: Any, name: str, around: Callable[..., Any]) -> None:
        """Calls of a module's function, or of a class's method, go to `around(original, ...)`."""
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

    def catch_up(self, ownership: "Ownership") -> None:
        """Reach the names that the game imported before we came."""
        for module in ownership.modules():
            own = [each for each in vars(module).values() if type(each) is type and ownership.has_class(each)]
            for holder in (module, *own):
                for name, value in list(vars(holder).items()):
                    while id(value) in self._replaced:
                        value = self._replaced[id(value)][1]
                        self.replace(holder, name, value)

    def undo(self) -> None:
        self._replaced.clear()
        while self._undo:
            self._undo.pop()()


def _assign(owner: Any, name: str, value: object) -> object:
    if value is _MISSING:
        delattr(owner, name)
    elif isinstance(owner, type) and owner.__flags__ & _IMMUTABLE_TYPE:
        # A class written in C. A subclass would miss the objects that exist, and change `type()` of the rest.
        gc.get_referents(vars(owner))[0][name] = value
        _type_modified(owner)
    else:
        setattr(owner, name, value)
    return value
