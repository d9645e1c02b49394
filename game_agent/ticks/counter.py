"""The count of game frames. It runs with or without a host, and imports next to nothing."""

from _thread import get_ident

from ..hooks import Hook


class TickCounter:
    def __init__(self) -> None:
        self.count = 0
        self.thread: int | None = None  # that ended the last tick
        self.ended: Hook[[]] = Hook()  # on the game's thread, after `count` has gone up
        self._unmatched: bool | None = None

    def end_tick(self, by_engine: bool = False) -> None:
        """A game may call `tick` on an engine that we know; then the second word of each pair is an echo."""
        if self._unmatched is (not by_engine):
            self._unmatched = None
            return
        self._unmatched = by_engine
        self.count += 1
        self.thread = get_ident()
        self.ended()


ticks = TickCounter()


def tick() -> None:
    """Mark the end of a game frame."""
    ticks.end_tick()
