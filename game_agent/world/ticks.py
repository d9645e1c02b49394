"""The count of game frames. It runs with or without a host, and imports next to nothing."""

from _thread import get_ident

from ..runtime.hooks import Hook


class TickCounter:
    def __init__(self) -> None:
        self.count = 0
        self.thread: int | None = None  # that ended the last tick
        self.ended: Hook[[]] = Hook()  # on the game's thread, after `count` has gone up
        self._counted_for_engine: bool | None = None  # None once the other caller has ended that tick too

    def end_tick(self, by_engine: bool = False) -> None:
        """Both the game and a known engine may end each frame. Only the first of the two calls counts."""
        if self._counted_for_engine is (not by_engine):
            self._counted_for_engine = None
            return
        self._counted_for_engine = by_engine
        self.count += 1
        self.thread = get_ident()
        self.announce()

    def announce(self) -> None:
        """A recording puts its own in place of this."""
        self.ended()


ticks = TickCounter()


def tick() -> None:
    """Mark the end of a game frame."""
    ticks.end_tick()
