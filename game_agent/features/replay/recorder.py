"""Writes down what the live game reads. The game's threads only append to a buffer."""

import itertools
from collections import deque
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from ....protocol.errors import LocalError
from ....recording import values
from ....recording.chunks import digest_of
from ....recording.entries import DEFINITION, Role
from ....recording.writer import Writer
from ...runtime import forks
from ...runtime.cpython.stack_room import with_room
from ...runtime.errors import describe_error
from ...runtime.hooks import Hook
from ...runtime.threads import InAgent, spawn
from ...world.source import NOTHING, Source
from ...world.tape import Lane, Tape
from .errors import save_error

THREAD_ENDS = "the end of a thread"
ASKED_NOTE = "asked"  # a tick at which a host has asked for all so far, as it does to save or to kill
_FLUSH_SECONDS = 0.25
_MOST_WAITING_BYTES = 16 << 20  # past this the game's own thread writes, so memory stays flat
_MOST_REPEATS = 100_000  # of one fact, between two ordered readings
_MOST_KNOWN_FACTS = 20_000  # in a thread. One that has been forgotten is only stored again.
_RESULT, _ENTER, _FACT = Role.RESULT, Role.ENTER, Role.FACT  # a member of an enum is slow to look up


class _Pen:
    """What one thread writes with."""

    def __init__(self) -> None:
        self.pack = values.new_packer()
        self.facts: dict[object, int] = {}  # the hash of each one's last entry
        # Readings that changed nothing, since the last ordered one.
        self.repeats: dict[object, list[bytes]] = {}


class Recorder(Tape):
    def __init__(self, writer: Writer) -> None:
        self.gave_up: Hook[[str]] = Hook()  # on any thread
        self.flushing: Hook[[]] = Hook()  # for what is slow to note, and can wait
        self.writer = writer
        self.ticks_written = 0
        self._has_gap = False  # entries have been dropped, so no later one may be written
        self._is_open = True
        self._entries = bytearray()
        self._others: deque[Callable[[], object]] = deque()  # blobs and notes, which entries may refer to
        self._waiting_bytes = 0
        self._pens = {0: _Pen()}
        self._labels: list[dict[str, int]] = [{} for _ in Role]
        self._numbers = itertools.count(DEFINITION + 1)
        self._kept: set[bytes] = set()
        self._holds = {""}
        self._lock = forks.new_lock()
        self._closed = Event()
        self._fail = with_room(self._give_up_for)  # the error may be that the stack is full
        spawn(self._flush_often)

    def begin(self, lane: Lane) -> None:
        self._append(lane, _ENTER, "", None)

    def write(
        self, lane: Lane, source: Source, key: object, result: Any, failed: bool, args: Any, kwargs: Any
    ) -> None:
        try:
            if failed:
                result = save_error(result, args, kwargs)
            elif source.save:
                result = source.save(result, *args, **kwargs)
            if source.holds not in self._holds:
                self._holds.add(source.holds)
                self.note("holds", source.holds)
            if key is not NOTHING:
                self._append_fact(lane, source.name, key, failed, result)
                return
            if source.about:
                result = [result, source.about(*args, **kwargs)]
            if lane.acts_for_user:
                lane.users_readings += 1
            self._append(lane, Role.ERROR if failed else _RESULT, source.name, result)
        except Exception as error:
            self._fail(f"{source.name} gave what", error)

    def write_call(self, lane: Lane, name: str, data: object) -> None:
        try:
            self._append(lane, Role.CALL, name, data)
        except Exception as error:
            self._fail(name, error)

    def thread_begins(self, lane: Lane) -> None:
        self._pens[lane.number] = _Pen()

    def thread_ends(self, lane: Lane) -> None:
        self._append(lane, _RESULT, THREAD_ENDS, None)
        del self._pens[lane.number]

    def keep(self, data: bytes) -> bytes:
        if (digest := digest_of(data)) not in self._kept:
            self._others.append(partial(self.writer.add_blob, digest, data))
            self._kept.add(digest)
            self._waiting_bytes += len(data)
            if self._waiting_bytes > _MOST_WAITING_BYTES:
                self.flush()
        return digest

    def note(self, name: str, value: object) -> None:
        self._others.append(partial(self.writer.add_note, name, value))

    def give_up(self, why: str) -> None:
        if self.close(why):
            self.gave_up(why)

    def flush(self) -> None:
        with self._lock, InAgent():
            if self._is_open and (problem := self._write_waiting()):
                self._entries.clear()
                self._others.clear()
                self._has_gap = True
                self.give_up(problem)

    def close(self, why: str) -> bool:
        """`why` is empty if the game has come to its end. False if it was closed already."""
        with self._lock, InAgent():
            if not self._is_open:
                return False
            self._is_open = False
            self._closed.set()
            problem = "" if self._has_gap else self._write_waiting()
            try:
                self.writer.add_note("end", problem or why, is_last=True)
            except (OSError, ValueError):
                return True  # the disk is full, or a child has closed the file. What is in it still plays.
            return True

    def _give_up_for(self, what: str, error: Exception) -> None:
        self.give_up(f"{what} cannot be recorded ({describe_error(error)})")

    def _write_waiting(self) -> str:
        """Returns the problem, if there is one."""
        try:
            count, length = self.ticks_ended, len(self._entries)
            self.flushing()
            self._waiting_bytes = 0
            for _ in range(len(self._others)):
                self._others.popleft()()
            data = bytes(self._entries[:length])
            del self._entries[:length]
            self.writer.add_entries(data, count)
            self.ticks_written = count
        except LocalError as error:
            return str(error)
        except Exception as error:
            return f"it cannot be written ({describe_error(error)})"
        return ""

    def _flush_often(self) -> None:
        while not self._closed.wait(_FLUSH_SECONDS):
            self.flush()

    def _append(self, lane: Lane, role: Role, name: str, value: object) -> None:
        number = self._labels[role].get(name) or self._define(role, name)
        if (pen := self._pens[lane.number]).repeats:
            pen.repeats.clear()
        entry = pen.pack([lane.number, number, value])
        if len(self._entries) + len(entry) > _MOST_WAITING_BYTES:
            self._add(entry)
        else:
            self._entries += entry

    def _append_fact(self, lane: Lane, name: str, key: object, failed: bool, value: object) -> None:
        pen = self._pens[lane.number]
        number = self._labels[_FACT].get(name) or self._define(_FACT, name)
        entry = pen.pack([lane.number, number, [key, failed, value]])
        if pen.facts.get((name, key)) != hash(entry):
            if len(pen.facts) >= _MOST_KNOWN_FACTS:
                pen.facts.clear()
            pen.facts[name, key] = hash(entry)
            # A replay takes one entry for each reading, so the change must not come too early.
            for each in (*pen.repeats.pop((name, key), ()), entry):
                self._add(each)
        elif len(repeats := pen.repeats.setdefault((name, key), [])) < _MOST_REPEATS:
            repeats.append(repeats[0] if repeats else entry)

    def _add(self, entry: bytes) -> None:
        if len(entry) > values.MOST_VALUE_BYTES:
            raise ValueError(f"it has more than {values.MOST_VALUE_BYTES >> 20} MB")
        self._entries += entry  # one step, so no other thread comes between
        if len(self._entries) > _MOST_WAITING_BYTES:
            self.flush()

    def _define(self, role: Role, name: str) -> int:
        number = next(self._numbers)
        self._entries += values.pack([0, DEFINITION, [number, role.value, name]])
        self._labels[role][name] = number
        return number
