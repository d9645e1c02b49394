"""What a reload has done so far, so that it can be told, or taken back."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any
from weakref import WeakSet

from ....protocol.errors import LocalError
from ....protocol.messages.live import STAYS_DONE, Remark
from ...inspection.attributes import MISSING

_MOST_NAMED = 3


class CannotReload(LocalError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}" if line else cause)


class Transaction:
    """A space is a module's dict, or a class."""

    def __init__(self, is_games: Callable[[dict[str, Any]], bool]) -> None:
        self.is_games = is_games  # whether a module is the game's own
        self.changed: list[Remark] = []
        self.waiting: list[Remark] = []
        self.ran: list[str] = []  # code that may have done what cannot be taken back
        self.named: set[str] = set()  # what the report has said stays as it was
        self.functions = WeakSet[FunctionType]()  # that do something else now; another thread may drop one
        self.function_names: list[str] = []  # of those
        self.other_file = ""  # while the work is on a file that only reads from the edited one
        self.at_end: list[Callable[[], object]] = []  # work that needs all of the file's names
        self._before: dict[int, dict[str, object]] = {}  # by the id of the space
        self._retired: list[tuple[str, Remark, list[object]]] = []
        self._undo: list[Callable[[], object]] = []

    def tell(self, line: int, text: str) -> None:
        self.changed.append(self._remark(line, text))

    def wait(self, line: int, text: str) -> None:
        self.waiting.append(self._remark(line, text))

    def _remark(self, line: int, text: str) -> Remark:
        return Remark(0, f"{text} ({self.other_file}:{line})") if self.other_file else Remark(line, text)

    def will_run(self, line: int, text: str) -> None:
        self.ran.append(f"{text} ({self.other_file}:{line})" if self.other_file else f"{text} (line {line})")

    def note_changed(self, function: FunctionType) -> None:
        if function not in self.functions:
            self.functions.add(function)
            self.function_names.append(function.__name__)

    def on_undo(self, step: Callable[[], object]) -> None:
        self._undo.append(step)

    def bind(self, space: Any, name: str, value: object) -> None:
        """MISSING deletes the name."""
        before = (space if isinstance(space, dict) else vars(space)).get(name, MISSING)
        _bind(space, name, value)
        self.on_undo(lambda: _bind(space, name, before))
        self.note(space, name, before)

    def note(self, space: Any, name: str, before: object) -> None:
        self._before.setdefault(id(space), {}).setdefault(name, before)

    def before(self, space: Any) -> dict[str, object]:
        """The names that have changed there, each with its value before the reload."""
        return self._before.get(id(space), {})

    def names(self) -> set[str]:
        return {name for names in self._before.values() for name in names}

    def retire(self, value: object, name: str, line: int) -> None:
        """The report names it if the game still holds the value when the reload is over."""
        if not any(held[0] is value for *_, held in self._retired):
            remark = self._remark(line, f"what has stored the old {name} keeps that")
            self._retired.append((name, remark, [value]))

    def commit(self) -> None:
        for ours in (self._undo, self._before, self.functions):
            ours.clear()
        alone = [object()]
        while self._retired:
            name, remark, held = self._retired.pop()
            if sys.getrefcount(held[0]) > sys.getrefcount(alone[0]):
                self.waiting.append(remark)
                self.named.add(name)

    def undo(self) -> None:
        while self._undo:
            with suppress(Exception):  # the rest still has to be taken back
                self._undo.pop()()

    def what_stays(self) -> str:
        """After `undo`."""
        first, *others = dict.fromkeys(self.ran)
        if len(others) > _MOST_NAMED:
            others[_MOST_NAMED:] = ["the rest"]
        return f"the edit is taken back, but whatever {' and '.join([first, *others])} {STAYS_DONE}"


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
