"""The count of game frames. It runs with or without a host, and imports next to nothing."""

from ..hooks import Hook


class TickCounter:
    def __init__(self) -> None:
        self.count = 0
        self.ended: Hook[[]] = Hook()  # on the game's thread, after `count` has gone up

    def end_tick(self) -> None:
        self.count += 1
        self.ended()


ticks = TickCounter()


def tick() -> None:
    """Mark the end of a game frame."""
    ticks.end_tick()
