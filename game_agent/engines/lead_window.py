"""A game that draws several windows has one tick for each round of them."""

from ..runtime.limits import explain

_LIMIT = "the game draws several windows: one of them has the overlay, and a tick is one round of them"


class LeadWindow:
    def __init__(self) -> None:
        self._lead: int | None = None
        self._others: set[int] = set()

    def is_next(self, window: object) -> bool:
        """Told of each window that is drawn. One that is drawn twice in a round takes the lead."""
        key = id(window)
        if self._lead in (None, key) or key in self._others:
            if self._others and key == self._lead:
                explain(_LIMIT)
            self._lead = key
            self._others.clear()
            return True
        self._others.add(key)
        return False
