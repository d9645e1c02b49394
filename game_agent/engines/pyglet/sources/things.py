"""The objects that the outside speaks to, such as windows and players, and the state it keeps in them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import Any
from weakref import ref

from ...kit import Source, as_game, gate

Values = tuple[Any, ...]
Changes = list[list[Any]]  # each is a thing's number, a place in its state, and the value


class State:
    """The attributes of one kind of thing that the platform writes."""

    def __init__(self, *names: str) -> None:
        self.names = names
        self._get_several = attrgetter(*names) if len(names) > 1 else None

    def read(self, thing: Any) -> Values:
        if self._get_several:
            return tuple(self._get_several(thing))
        return tuple(getattr(thing, name) for name in self.names)

    def write(self, thing: Any, values: Values) -> None:
        for name, value in zip(self.names, values, strict=False):
            setattr(thing, name, value)


NO_STATE = State()


class _Entry:
    def __init__(self, thing: object, state: State, on_death: Callable[[object], None]) -> None:
        self.thing, self.state = ref(thing, on_death), state
        self.values = state.read(thing)  # as the recording has them


class Things:
    """Each is held weakly, and never hashed, since a hash is a reading too."""

    def __init__(self) -> None:
        self.new_number = itertools.count(1).__next__
        self.watched: list[int] = []  # their state can change in any door, and not only with their own events
        self._numbers: dict[int, int] = {}  # by id
        self._entries: dict[int, _Entry] = {}

    def namer(self, kind: str, state: State) -> Callable[[Any], int | None]:
        """Returns what numbers a thing that the game has made. One that the user has made gets no number."""

        def add(number: int, thing: object) -> int:
            self.add(number, thing, state)
            return number

        source = Source(
            f"a new {kind} of pyglet's",
            save=add,
            load=lambda number, _, thing: add(number, thing),
            spare=lambda *_: None,
            look=lambda *_: None,
        )
        read = gate.through(source, lambda thing: self.new_number())

        def name(thing: object) -> int | None:
            as_game(read, thing)
            return self.number_of(thing)

        return name

    def add(self, number: int, thing: object, state: State = NO_STATE) -> None:
        self._numbers[id(thing)] = number
        self._entries[number] = _Entry(thing, state, partial(self._forget, id(thing), number))

    def _forget(self, address: int, number: int, reference: object) -> None:
        self._numbers.pop(address, None)
        self._entries.pop(number, None)
        self.watched = [each for each in self.watched if each != number]

    def number_of(self, thing: object) -> int | None:
        return self._numbers.get(id(thing))

    def get(self, number: int) -> Any:
        entry = self._entries.get(number)
        return entry.thing() if entry else None

    def name_of_state(self, number: int, place: int) -> str:
        entry = self._entries.get(number)
        return entry.state.names[place] if entry and place < len(entry.state.names) else ""

    def changes(self, *others: int) -> Changes:
        """Since they were last asked for."""
        changes = []
        for number, entry, thing in self._living(others):
            if (values := entry.state.read(thing)) != entry.values:
                pairs = enumerate(zip(values, entry.values, strict=True))
                changes += [[number, place, now] for place, (now, before) in pairs if now != before]
                entry.values = values
        return changes

    def apply(self, changes: Iterable[list[Any]], *others: int) -> None:
        """All of the state is written, since the platform may have undone a change of the game's."""
        for number, place, value in changes:
            if entry := self._entries.get(number):
                entry.values = (*entry.values[:place], value, *entry.values[place + 1 :])
        for _, entry, thing in self._living(others):
            entry.state.write(thing, entry.values)

    def _living(self, others: Iterable[int]) -> Iterator[tuple[int, _Entry, Any]]:
        for number in (*self.watched, *others):
            if (entry := self._entries.get(number)) and (thing := entry.thing()) is not None:
                yield number, entry, thing


class Postponed:
    """A stop keeps the windows alive, but the game may learn of a new size only in a reading."""

    _NAMES = ("_width", "_height", "_dpi", "_mouse_x", "_mouse_y", "_mouse_in_window")

    def __init__(self, things: Things) -> None:
        self.waiting: dict[int, dict[str, Any]] = {}
        self._things = things

    @contextmanager
    def unseen(self) -> Iterator[None]:
        windows = [(number, self._things.get(number)) for number in self._things.watched]
        seen = [{name: getattr(window, name) for name in self._NAMES} for _, window in windows]
        self.catch_up()
        try:
            yield
        finally:
            for (number, window), before in zip(windows, seen, strict=True):
                changed = {name: now for name in before if (now := getattr(window, name)) != before[name]}
                if changed:
                    self.waiting[number] = changed
                    vars(window).update({name: before[name] for name in changed})

    def catch_up(self) -> None:
        while self.waiting:
            number, changed = self.waiting.popitem()
            if (window := self._things.get(number)) is not None:
                vars(window).update(changed)
