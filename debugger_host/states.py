"""Where a feature keeps its own record of a game, of the host or of an editor's session."""

from collections.abc import Callable
from typing import Any, TypeVar

_State = TypeVar("_State")


class StateByType:
    def __init__(self) -> None:
        self._by_kind: dict[object, Any] = {}

    def of(self, kind: Callable[[], _State]) -> _State:
        """Made on first use."""
        if kind not in self._by_kind:
            self._by_kind[kind] = kind()
        state: _State = self._by_kind[kind]
        return state

    def forget(self, kind: Callable[[], object]) -> Callable[[], None]:
        """Returns what brings it back."""
        state = self.of(kind)
        del self._by_kind[kind]
        return lambda: self._by_kind.update({kind: state})
