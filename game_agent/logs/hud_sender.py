"""The on-screen log on its way to the host."""

from collections import deque
from typing import TYPE_CHECKING

from ...protocol.messages.logs import HUD_HISTORY_TICKS, HudChanges, HudRow
from ..output import LINK_BACKLOG_BYTES
from ..ticks.counter import ticks
from .hud import Row, hud_rows

if TYPE_CHECKING:
    from ..agent import Agent

_LONG_TICK_SECONDS = 0.2  # in a shorter one, rows that are about to be written again would flicker


class HudSender:
    """Notes the rows as each tick ends, and between ticks for a game that is stopped or has none."""

    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._changes: deque[tuple[int, tuple[Row, ...]]] = deque(maxlen=HUD_HISTORY_TICKS + 1)
        self._noted: tuple[Row, ...] = ()
        self._seconds_in_tick = 0.0
        ticks.ended.add(self._on_tick)
        agent.hooks.detached.add(lambda: ticks.ended.remove(self._on_tick))
        agent.hooks.host_joined.add(lambda _: self._changes.append((ticks.count, hud_rows())))
        agent.hooks.poll.add(self._poll)
        agent.hooks.stop_begins.add(lambda _: self._flush())
        agent.hooks.exiting.add(self._flush)
        agent.hooks.forked.add(self._changes.clear)

    def _on_tick(self) -> None:
        self._seconds_in_tick = 0.0
        self._note(ticks.count - 1)

    def _note(self, tick: int) -> None:
        if (rows := hud_rows(tick)) != self._noted:
            self._noted = rows
            self._changes.append((tick, rows))

    def _poll(self, elapsed: float) -> None:
        if self._seconds_in_tick > _LONG_TICK_SECONDS:
            self._note(ticks.count)
        self._seconds_in_tick += elapsed
        if self._agent.link.backlog < LINK_BACKLOG_BYTES:
            self._send()

    def _flush(self) -> None:
        self._note(ticks.count)
        self._send()

    def _send(self) -> None:
        with self._agent.link.sending:
            if self._changes and self._agent.link.has_host:
                changes = [self._changes.popleft() for _ in range(len(self._changes))]
                plain: list[tuple[int, list[HudRow]]] = [(tick, list(rows)) for tick, rows in changes]
                self._agent.send(HudChanges(plain))
