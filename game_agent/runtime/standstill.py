"""Telling a thread that waits from one that works, by looking at it now and then."""

from threading import Event

from .threads import AnyFrame

_LONGEST_LAP_SECONDS = 0.1


def fair_lap(elapsed: float) -> float:
    """The time between two looks that counts against the game. A busy machine may have held up both."""
    return min(elapsed, _LONGEST_LAP_SECONDS)


def wait_fairly(event: Event, seconds: float) -> bool:
    """In laps, so that one stall of the whole process or machine does not use the time up."""
    laps = round(seconds / _LONGEST_LAP_SECONDS)
    return any(event.wait(_LONGEST_LAP_SECONDS) for _ in range(laps)) or event.is_set()


def instruction_of(frame: AnyFrame) -> tuple[int, int]:
    return id(frame.f_code), frame.f_lasti


class Standstill:
    """How long something has been seen at one place."""

    def __init__(self) -> None:
        self.place: object = None
        self.seconds = 0.0

    def see(self, place: object, elapsed: float) -> None:
        """None is no place, and so never the same as the last."""
        is_same = place is not None and place == self.place
        self.seconds = self.seconds + fair_lap(elapsed) if is_same else 0.0
        self.place = place
