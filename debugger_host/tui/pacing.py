"""When to redraw: at once for a key, at a steady rate under a flood, and never with half a stop loaded."""

import asyncio
from collections.abc import Callable
from typing import Any

_FRAME_SECONDS = 1 / 30
_PATIENCE_SECONDS = 0.15


class Pacer:
    def __init__(self, draw: Callable[[], None]) -> None:
        self._draw = draw
        self._loop = asyncio.get_running_loop()
        self._due: float | None = None
        self._drawn = 0.0
        self._awaited: set[asyncio.Future[Any]] = set()
        self._timer: asyncio.TimerHandle | None = None

    def soon(self) -> None:
        if self._due is None:
            self._due = max(self._drawn + _FRAME_SECONDS, self._loop.time())
            self._schedule()

    def now(self) -> None:
        self._due = min(self._due or self._loop.time(), self._loop.time())
        self._schedule()

    def after(self, work: asyncio.Future[Any]) -> None:
        """The old picture stays until `work` is done, unless that takes long."""

        def done(_: object) -> None:
            self._awaited.discard(work)
            self.now()

        self._awaited.add(work)
        work.add_done_callback(done)
        self.now()

    def _schedule(self) -> None:
        if self._timer:
            self._timer.cancel()
        assert self._due is not None
        self._timer = self._loop.call_at(self._due + _PATIENCE_SECONDS * bool(self._awaited), self._fire)

    def _fire(self) -> None:
        self._due, self._drawn = None, self._loop.time()
        self._awaited.clear()
        self._draw()
