"""The on-screen log on its way to the host."""

from ....protocol.messages.logs import HUD_HISTORY_TICKS, HudChanges, HudRow
from ...runtime.bounded_queue import BoundedQueue
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox, Policy
from ...runtime.patcher import Patcher
from ...world.ticks import ticks
from .hud import hud_rows, screen_log
from .layout import Row

_LONG_TICK_SECONDS = 0.2  # in a shorter one, rows that are about to be written again would flicker


class HudSender:
    """Notes the rows as each tick ends, and between ticks for a game that is stopped or has none."""

    def __init__(self, hooks: Hooks, outbox: Outbox) -> None:
        room = HUD_HISTORY_TICKS + 1
        self._changes: BoundedQueue[tuple[int, list[HudRow]]] = outbox.queue(
            Policy(HudChanges, room, room, is_live=True)
        )
        self._noted: tuple[Row, ...] = ()
        self._seconds_in_tick = 0.0
        hooks.host_joined.add(lambda _: self._changes.add((ticks.count, list(hud_rows()))))
        hooks.poll.add(self._poll)
        hooks.stop_begins.add(lambda: self._note(ticks.count))
        hooks.exiting.add(lambda: self._note(ticks.count))
        patcher = Patcher(until=hooks.detached)
        hear_ticks = patcher.listen_later(ticks.ended, guarded(self._on_tick))
        patcher.listen(screen_log.first_written, hear_ticks)
        if screen_log.is_used:
            hear_ticks()

    def _on_tick(self) -> None:
        self._seconds_in_tick = 0.0
        self._note(ticks.count - 1)

    def _note(self, tick: int) -> None:
        if (rows := hud_rows(tick)) != self._noted:
            self._noted = rows
            self._changes.add((tick, list(rows)))

    def _poll(self, elapsed: float) -> None:
        if self._seconds_in_tick > _LONG_TICK_SECONDS:
            self._note(ticks.count)
        if screen_log.is_used:
            self._seconds_in_tick += elapsed
