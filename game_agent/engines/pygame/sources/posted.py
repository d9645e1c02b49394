"""Events that the game makes itself. They may hold any object, so a recording only says which one came.

pygame hands back the very dict that was posted. Its address in the recorded run is its ticket.
"""

import math
from typing import Any

from ...kit import Source, gate
from .tables import Call

TIMER_NOTE = "pygame timer"
_MOST_NOTES = 4096


class _Ticket:
    def __init__(self, details: dict[str, Any]) -> None:
        self.details = details
        self.left: float = 0  # times that it can still come


class Posted:
    def __init__(self, pygame: Any) -> None:
        self._pygame = pygame
        self._is_blocked = pygame.event.get_blocked
        self._posts: dict[int, _Ticket] = {}
        self._timers: dict[int, _Ticket] = {}  # a timer's ticket is negative
        self._timer_of: dict[int, int] = {}  # by event type
        self.stopped: list[int] = []  # timers whose last events may still be in the queue
        self._noted: set[tuple[int, ...]] = set()

    def declare_post(self) -> None:
        """It leads, since another thread may get the event at once."""
        event, is_open = self._pygame.event, self._pygame.display.get_init
        source = Source(
            "pygame.event.post",
            when=lambda posted, /: type(posted) is event.EventType and is_open(),
            save=lambda _, posted: self._post(
                0 if self._is_blocked(posted.type) else id(posted.dict), posted
            ),
            load=lambda ticket, _, posted: bool(self._post(ticket, posted)),
            spare=lambda *_: False,
            leads=True,
        )
        gate.declare(event, "post", source)

    def declare_timers(self) -> None:
        def save(_: None, /, event: Any, millis: int, loops: int = 0) -> int:
            ticket = -id(event.dict) if hasattr(event, "dict") and millis > 0 else 0
            self._set_timer(ticket, event, loops)
            timer = timer_as_noted(event, millis, loops)
            if gate.tape and millis > 0 and timer not in self._noted and len(self._noted) < _MOST_NOTES:
                self._noted.add(timer)
                gate.tape.note(TIMER_NOTE, list(timer))
            return ticket

        def load(ticket: int, call: Call, /, event: Any, millis: int, loops: int = 0) -> None:
            self._set_timer(ticket, event, loops)

        def is_valid(event: Any, millis: int, loops: int = 0) -> bool:
            return hasattr(getattr(event, "type", event), "__index__") and hasattr(millis, "__index__")

        source = Source(
            "pygame.time.set_timer", when=is_valid, save=save, load=load, spare=lambda *_, **__: None
        )
        gate.declare(self._pygame.time, "set_timer", source)

    def ticket_of(self, details: dict[str, Any]) -> int:
        """0 for an event from outside."""
        address = id(details)
        return address if address in self._posts else -address if -address in self._timers else 0

    def details_of(self, ticket: int) -> dict[str, Any] | None:
        found = (self._posts if ticket > 0 else self._timers).get(ticket)
        return found.details if found else None

    def has_come(self, ticket: int) -> None:
        """From its last coming on, we keep nothing of the game's alive."""
        tickets = self._posts if ticket > 0 else self._timers
        if found := tickets.get(ticket):
            found.left -= 1
            if found.left <= 0:
                del tickets[ticket]

    def queue_is_empty(self) -> None:
        while self.stopped:
            if (ticket := self.stopped.pop()) not in self._timer_of.values():
                self._timers.pop(ticket, None)

    def _post(self, ticket: int, event: Any) -> int:
        if ticket:
            self._posts.setdefault(ticket, _Ticket(event.dict)).left += 1
        return ticket

    def _set_timer(self, ticket: int, event: Any, loops: int) -> None:
        kind = int(getattr(event, "type", event))
        if former := self._timer_of.pop(kind, 0):
            self.stopped.append(former)
        if ticket:
            self._timer_of[kind] = ticket
            self._timers.setdefault(ticket, _Ticket(event.dict)).left += loops if loops > 0 else math.inf


def timer_as_noted(event: Any, millis: int, loops: int) -> tuple[int, ...]:
    return int(getattr(event, "type", event)), int(millis), int(loops)
