"""A recording's entries as a replay needs them: in their one order, and thread by thread."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from ....recording.entries import Entry, Role
from ...runtime import forks

_FARTHEST_LOOK = 1000
Fact = tuple[bool, Any]  # whether it is an error, and the value
_Changes = dict[object, deque[Fact]]  # by source and key
_Step = tuple[Entry, _Changes | None]  # with the facts that its thread met on the way to it
_FACT = Role.FACT  # a member of an enum is slow to look up


class Schedule:
    def __init__(self, entries: Iterator[Entry]) -> None:
        self.taken = 0
        self._is_read = False
        self._entries = entries
        self._lock = forks.new_lock()
        self._order: deque[Entry] = deque()
        self._steps: dict[int, deque[_Step]] = defaultdict(deque)
        self._gathered: dict[int, _Changes] = {}  # since each thread's last step
        self._facts: dict[int, dict[object, Fact]] = defaultdict(dict)
        self._anyones_facts: dict[object, Fact] = {}

    @property
    def is_exhausted(self) -> bool:
        """For any thread."""
        return self._is_read and not self._order

    def head(self) -> Entry | None:
        """The next entry of all, or None at the end."""
        while not self._order and self._read_on():
            pass
        return self._order[0] if self._order else None

    def next_of(self, thread: int) -> Entry | None:
        steps = self._steps[thread]
        while not steps and self._read_on():
            pass
        return steps[0][0] if steps else None

    def next_named(self, thread: int, name: str) -> Entry | None:
        steps = self._steps[thread]
        for position in range(_FARTHEST_LOOK):
            while position >= len(steps):
                if not self._read_on():
                    return None
            if (entry := steps[position][0]).name == name:
                return entry
        return None

    def take(self) -> Entry:
        self.taken += 1
        entry, changes = self._steps[self._order.popleft().thread].popleft()
        if changes:
            for subject, facts in changes.items():
                if facts:
                    self._learn(entry.thread, subject, facts[-1])
        return entry

    def fact(self, thread: int, name: str, key: object) -> Fact | None:
        """As this thread found it at this point of the run."""
        subject = name, key
        changes = self._steps[thread][0][1] if self.next_of(thread) else self._gathered.get(thread)
        if changes and (facts := changes.get(subject)):
            self._learn(thread, subject, facts.popleft())
        return self._facts[thread].get(subject) or self._anyones_facts.get(subject)

    def known_fact(self, name: str, key: object) -> Fact | None:
        return self._anyones_facts.get((name, key))

    def forget(self, thread: int) -> None:
        self._facts.pop(thread, None)
        self._steps.pop(thread, None)

    def _learn(self, thread: int, subject: object, fact: Fact) -> None:
        self._facts[thread][subject] = self._anyones_facts[subject] = fact

    def _read_on(self) -> bool:
        with self._lock:
            if not (entry := next(self._entries, None)):
                self._is_read = True
                return False
            if entry.role is _FACT:
                key, failed, value = entry.value
                changes = self._gathered.setdefault(entry.thread, {})
                changes.setdefault((entry.name, key), deque()).append((failed, value))
            else:
                self._steps[entry.thread].append((entry, self._gathered.pop(entry.thread, None)))
                self._order.append(entry)
            return True
