"""Work that the host wants done on a running game's own thread."""

from collections import deque
from collections.abc import Callable

from ..world.ticks import ticks

_TICK_WAIT_SECONDS = 0.5
_LINE_WAIT_SECONDS = 0.3


class GameTasks:
    """A tick's end is the safe moment. Failing one, any line will do, and failing that, another thread."""

    def __init__(self) -> None:
        self.tasks: deque[Callable[[], object]] = deque()
        self._waited = 0.0

    def add(self, task: Callable[[], object]) -> None:
        if not self.tasks:
            self._waited = 0.0 if ticks.count else _TICK_WAIT_SECONDS
        self.tasks.append(task)

    def wait(self, elapsed: float) -> None:
        self._waited += elapsed

    @property
    def takes_any_line(self) -> bool:
        return bool(self.tasks) and self._waited >= _TICK_WAIT_SECONDS

    @property
    def takes_any_thread(self) -> bool:
        return bool(self.tasks) and self._waited >= _TICK_WAIT_SECONDS + _LINE_WAIT_SECONDS

    def take(self) -> list[Callable[[], object]]:
        tasks = list(self.tasks)
        self.tasks.clear()
        return tasks
