"""The events that native code queues.

Most follow from input and time, and a replay makes them again. Those from outside are recorded with their
places among the others. A replay drops any that it makes of that kind, and puts in the recorded ones.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from ...kit import Nature, Source, gate, new_lock
from .event_order import restore_order, save_order, subject_of
from .natives import Call, is_recorded, nothing, wrap

QUEUE = "Panda3D's event queue"
OURS = "hitstop-"
Saved = list[tuple[int, str, list[Any]]]  # how many others came first, the name, and the parameters


class Subject(NamedTuple):
    """A kind of object about which the outside has news."""

    kinds: tuple[type, ...]
    # Both also get the event's name.
    save: Callable[[Any, str], int | None]  # None for one that is not of the outside after all
    load: Callable[[int, str], Any]


class Events:
    def __init__(self, core: Any) -> None:
        self._core, self._queue = core, core.EventQueue.getGlobalEventQueue()
        self._plain_is_empty, self._plain_dequeue = self._queue.isQueueEmpty, self._queue.dequeueEvent
        self.subjects: dict[str, Subject] = {}
        self._names = {"clock_error"}  # of outside events that have no parameter
        self._arrived: list[Any] = []  # taken from the queue, and not yet looked at
        self._admitted: deque[Any] = deque()  # the queue as the game finds it
        self._had_only_ours = False
        self._lock = new_lock()
        self._source = Source(QUEUE, Nature.STREAM, save=self._save, load=self._load, spare=self._spare)
        wrap(core.EventQueue, "is_queue_empty", self._is_empty)
        wrap(core.EventQueue, "dequeue_event", self._dequeue)
        wrap(core.EventQueue, "clear", self._clear)
        gate.patcher.on_undo(self._give_back)

    def named_by(self, kind: type, setter: str) -> None:
        """The game chooses the name of an outside event with this method."""

        def note(plain: Call, owner: object, /, *args: Any, **kwargs: Any) -> None:
            plain(owner, *args, **kwargs)
            self._expect(*args, *kwargs.values())

        wrap(kind, setter, note)

    def named_by_property(self, kind: type, name: str) -> None:
        plain = getattr(kind, name)

        def note(owner: object, event: str) -> None:
            plain.__set__(owner, event)
            self._expect(event)

        gate.patcher.replace(kind, name, property(plain.__get__, note, doc=plain.__doc__))

    def _expect(self, name: str) -> None:
        if not name.startswith(OURS):
            self._names.add(name)

    def take(self, prefix: str) -> list[Any]:
        """Removes the waiting events whose names start so."""
        events = self._drain()
        self._arrived = [each for each in events if not each.name.startswith(prefix)]
        return [each for each in events if each.name.startswith(prefix)]

    def put_back(self, events: list[Any]) -> None:
        self._arrived += events

    def _is_empty(self, is_empty: Call, queue: Any) -> Any:
        if queue.this != self._queue.this:
            return is_empty(queue)
        if not self._admitted and self._had_only_ours:  # a replay found it empty, and looked no further
            self._had_only_ours = False
            return True
        if not self._admitted and is_recorded():
            self._admit()
            if gate.tape:
                return not self._admitted  # whatever has come since then waits for the next reading
        return not self._admitted and is_empty(queue)

    def _admit(self) -> None:
        if (tape := gate.tape) and tape.is_test:  # edited code looks more often, or less
            due = tape.take([self._source.name], "")
            self._load([[event for _, data in due if data for event in data[0]], None], nothing)
        else:
            gate.read(self._source, nothing)

    def _dequeue(self, dequeue: Call, queue: Any) -> Any:
        with self._lock:
            if self._admitted and queue.this == self._queue.this:
                return self._admitted.popleft()
            return dequeue(queue)

    def _clear(self, clear: Call, queue: Any) -> None:
        clear(queue)
        if queue.this == self._queue.this:
            self._admitted.clear()
            self._arrived.clear()

    def _give_back(self) -> None:
        with self._lock:
            for event in (*self._admitted, *self._drain()):
                self._queue.queueEvent(event)
            self._admitted.clear()

    def _drain(self) -> list[Any]:
        events, self._arrived = self._arrived, []
        while not self._plain_is_empty():
            if not _is_about_our_task(event := self._plain_dequeue()):
                events.append(event)
        return events

    def _save(self, result: None) -> list[Any] | None:
        with self._lock:
            self._admitted += (events := self._drain())
        saved: Saved = []
        others: list[Any] = []
        for event in events:
            if (parameters := self._describe(event)) is not None:
                saved.append((len(others), event.name, parameters))
            elif not event.name.startswith(OURS):
                others.append(event)
        self._had_only_ours = bool(events) and not saved and not others
        order = save_order(self._core, others)
        return [saved, order] if saved or order else None

    def _load(self, data: list[Any] | None, call: Call) -> None:
        saved, order = data or ([], None)
        events = [each for each in self._drain() if self._describe(each) is None]
        if order:
            events = restore_order(self._core, events, order)
        outside = [(place, self._make(name, parameters)) for place, name, parameters in saved]
        done = 0
        for place, event in outside:
            self._admitted += events[done:place] + ([event] if event else [])
            done = max(done, place)
        self._admitted += events[done:]

    def _spare(self, last: object, call: Call) -> None:
        self._load(None, call)

    def _describe(self, event: Any) -> list[Any] | None:
        """None unless it comes from outside."""
        if not event.getNumParameters():
            return [] if event.name in self._names else None
        thing = subject_of(event)
        for name, subject in self.subjects.items():
            if isinstance(thing, subject.kinds) and (number := subject.save(thing, event.name)) is not None:
                return [name, number]
        return None

    def _make(self, name: str, parameters: list[Any]) -> Any:
        """None where edited code does not have the thing that it is about."""
        event = self._core.Event(name)
        if parameters:
            if (thing := self.subjects[parameters[0]].load(parameters[1], name)) is None:
                return None
            event.addParameter(self._core.EventParameter(thing))
        return event


def _is_about_our_task(event: Any) -> bool:
    """A replay has other tasks of ours, and the game has no use for the news."""
    is_news = event.name.endswith(("-addTask", "-removeTask"))
    return is_news and getattr(subject_of(event), "name", "").startswith(OURS)
