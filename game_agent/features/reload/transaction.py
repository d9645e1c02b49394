"""What a reload has done so far, so that it can be told, or taken back."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ....protocol.errors import LocalError
from ....protocol.messages.live import Remark
from ...inspection.attributes import MISSING


class CannotReload(LocalError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Transaction:
    def __init__(self) -> None:
        self.changed: list[Remark] = []
        self.waiting: list[Remark] = []
        self._undo: list[Callable[[], object]] = []

    def on_undo(self, step: Callable[[], object]) -> None:
        self._undo.append(step)

    def bind(self, space: Any, name: str, value: object) -> None:
        """Set a name in a module's dict or in a class. MISSING deletes it."""
        before = (space if isinstance(space, dict) else vars(space)).get(name, MISSING)
        _bind(space, name, value)
        self.on_undo(lambda: _bind(space, name, before))

    def undo(self) -> None:
        while self._undo:
            with suppress(Exception):  # the rest still has to be taken back
                self._undo.pop()()


def _bind(space: Any, name: str, value: object) -> None:
    if isinstance(space, dict):
        if value is MISSING:
            space.pop(name, None)
        else:
            space[name] = value
    elif value is not MISSING:
        type.__setattr__(space, name, value)
    elif name in vars(space):
        type.__delattr__(space, name)
