"""Replays that are started ahead of a step back, so that it waits for no fork and no handshake."""

import asyncio
from contextlib import suppress

from ...backends.spawner import HiddenAgent, Spawner
from ...errors import CommandError

FOR_A_STEP = 2  # its arrival, and at times an errand


class Stock:
    """All are held at one tick, and know the recording as it was when they were started."""

    def __init__(self, spawner: Spawner) -> None:
        self._spawner = spawner
        self._tick = -1
        self._starts: list[asyncio.Task[HiddenAgent | None]] = []

    def fill(self, tick: int, count: int, *, after: float = 0.0) -> None:
        self.clear_unless_at(tick)
        self._tick = tick
        while len(self._starts) < count:
            self._starts.append(asyncio.create_task(self._start(tick, after)))

    async def take(self, tick: int) -> HiddenAgent | None:
        if tick != self._tick or not self._starts:
            return None
        start = self._starts.pop(0)
        try:
            replay = await asyncio.shield(start)
        except asyncio.CancelledError:
            self._drop(start)
            raise
        return None if not replay or replay.why_gone else replay

    def clear_unless_at(self, tick: int) -> None:
        if tick != self._tick:
            self.clear()

    def clear(self) -> None:
        while self._starts:
            self._drop(self._starts.pop())

    def _drop(self, start: asyncio.Task[HiddenAgent | None]) -> None:
        if not start.cancel() and not start.cancelled() and (replay := start.result()):
            self._spawner.end(replay)

    async def _start(self, tick: int, after: float) -> HiddenAgent | None:
        await asyncio.sleep(after)
        with suppress(CommandError):  # the replay that is started in its place tells why
            return await self._spawner.start(tick, is_ahead=True)
        return None
