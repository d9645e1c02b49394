"""The end of an object that can have no weak reference, heard by a `__del__` that the game cannot find."""

from collections.abc import Callable
from typing import Any

from ...runtime.classes import MISSING
from ...runtime.cpython.namespaces import real_namespace
from ...runtime.cpython.objects import call_without_binding
from ...runtime.hidden_methods import Hidden, hide_methods
from ...runtime.patcher import Patcher
from ...runtime.threads import hide_our_frames


def hear_ends(kind: type, listener: Callable[[object], object], patcher: Patcher) -> None:
    """The listener gets each object of that very class, after its own `__del__`."""
    hide_methods(kind, patcher)
    patcher.replace(kind, "__del__", _Finalizer(kind, listener))


class _Finalizer(Hidden):
    """Python calls it with the object. Whoever reads the attribute gets what the class had, or the error."""

    def __init__(self, kind: Any, listener: Callable[[object], object]) -> None:
        super().__init__(real_namespace(kind).get("__del__", MISSING))
        self._kind, self._listeners = kind, [listener]
        if isinstance(self.below, _Finalizer):
            self._listeners += self.below._listeners
            self.below = self.below.below

    def __call__(self, thing: object) -> None:
        try:
            if (method := self._games(thing, type(thing))) is not MISSING:
                method()
        except BaseException as error:
            hide_our_frames(error)
            raise
        finally:
            for listener in self._listeners:
                listener(thing)

    def __get__(self, thing: object, kind: Any = None) -> Any:
        if (method := self._games(thing, kind)) is not MISSING:
            return method
        owner = f"type object {kind.__name__!r}" if thing is None else f"{kind.__name__!r} object"
        raise AttributeError(f"{owner} has no attribute '__del__'")

    def __repr__(self) -> str:
        """Python shows it with an error that it ignores."""
        return repr(getattr(self._kind, "__del__", None))

    def _games(self, thing: object, kind: type) -> Any:
        if (own := self.below) is MISSING:  # a subclass has a say in what comes next
            return getattr(super(self._kind, kind if thing is None else thing), "__del__", MISSING)
        bind = getattr(type(own), "__get__", None)
        return bind(own, thing, kind) if bind else own


call_without_binding(_Finalizer)
