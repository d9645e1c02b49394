"""What a run met, in order. Each entry is stored as [thread, label's number, value]."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

DEFINITION = 0  # the number of an entry whose value gives a label its number: [number, role, name]


class Role(IntEnum):
    RESULT = 0  # of a reading
    ERROR = 1  # that a reading raised
    FACT = 2  # [key, is an error, value], which holds from here on
    CALL = 3  # [from within a reading, data]: the outside calls into the game
    ENTER = 4  # a thread has begun a reading, which may block


class Entry(NamedTuple):
    thread: int  # 0 is the main one, and the others count in the order of their starts
    role: Role
    name: str
    value: Any


def labelled(stored: Iterable[Any]) -> Iterator[Entry]:
    """Raises ValueError or TypeError."""
    labels: dict[int, tuple[Role, str]] = {}
    fact, new = Role.FACT, tuple.__new__  # far quicker than through the enum and `Entry`
    for thread, number, value in stored:
        if type(thread) is not int or type(number) is not int:
            raise ValueError("an entry has no thread or no label")
        if number == DEFINITION:
            number, role, name = value
            labels[number] = Role(role), str(name)
        elif label := labels.get(number):
            role, name = label
            if role is fact and not (type(value) is list and len(value) == 3):
                raise ValueError("a fact has no key")
            yield new(Entry, (thread, role, name, value))
        else:
            raise ValueError(f"label {number} is not defined")
