"""How long Python's garbage collector has held the game up."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import repeat

from .clocks import true_time

_MOST_MARKS = 2000


class Collections:
    def __init__(self) -> None:
        self.marks: deque[tuple[str, float]] = deque(maxlen=_MOST_MARKS)  # each phase, and its time
        # `note` is a callback for the collector, and reads the property that is named after its phase.
        # None of it is Python code, in which a signal's handler could run and have its error swallowed.
        phases = {phase: property(self._marking(phase)) for phase in ("start", "stop")}
        self.note: Callable[[str, object], object] = partial(getattr, type("Phases", (), phases)())

    def _marking(self, phase: str) -> Callable[[object], object]:
        return partial(next, map(self.marks.append, zip(repeat(phase), iter(true_time, None))))

    def seconds(self) -> float:
        """Since `marks` was last cleared. One that is under way counts up to now."""
        total, began = 0.0, None
        for phase, time in [*self.marks.copy(), ("stop", true_time())]:
            total += time - began if began and phase == "stop" else 0.0
            began = time if phase == "start" else None
        return total


collections = Collections()
