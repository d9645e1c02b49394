"""The on-screen log: a few rows of text, each of which lives for some ticks."""

from collections.abc import Hashable, Sequence
from math import inf
from typing import NamedTuple

from ...engines.registry import engines
from ...runtime.console import say
from ...runtime.hooks import Hook
from ...runtime.settings import settings
from ...world.ticks import ticks as counter
from .layout import Layout, Row

DEFAULT_TICKS = 120
MOST_CHARACTERS = 200
MOST_INDENT = 32

Color = str | Sequence[int]


class _Entry(NamedTuple):
    row: Row
    ends: float  # the first tick at which it no longer shows
    order: int  # of writing


class ScreenLog:
    """It takes no lock, because a `__del__` or a signal handler may write in the middle of a write."""

    def __init__(self) -> None:
        self.first_written: Hook[[]] = Hook()
        self._entries: dict[Hashable, _Entry] = {}
        self._writes = 0
        self._was_full = False
        # The last answer of `rows`: after how many writes, from and until which tick it holds, and the rows.
        self._seen: tuple[int, int, float, tuple[Row, ...]] = (0, 0, inf, ())

    @property
    def is_used(self) -> bool:
        return self._writes > 0

    def write(self, key: Hashable, row: Row, ticks: int) -> None:
        if not self._writes:
            start_overlays()
            self.first_written()
        now = counter.count
        before = self._entries.get(key)
        if ticks == 0 or (before and before.ends < now):
            self._entries.pop(key, None)
            before = None
        if ticks and (before or self._make_room()):
            self._entries[key] = _Entry(row, now + ticks if ticks > 0 else inf, self._writes)
        self._writes += 1

    def _make_room(self) -> bool:
        while len(entries := self._entries.copy()) >= settings.hud_rows:
            passing = [key for key, entry in entries.items() if entry.ends != inf]
            if not passing:
                if not self._was_full:
                    self._was_full = True
                    say(f"new hud rows are left out, since all {settings.hud_rows} are there for good")
                return False
            oldest = min(passing, key=lambda key: (entries[key].ends > counter.count, entries[key].order))
            self._entries.pop(oldest, None)
        return True

    def rows(self, tick: int | None = None) -> tuple[Row, ...]:
        """Now, or for the tick that has just ended. The same object for as long as nothing has changed."""
        now, writes = counter.count if tick is None else tick, self._writes
        seen_writes, since, until, rows = self._seen
        if writes != seen_writes or not since <= now < until:
            # An entry that has just ended stays hidden in its place, for a game that writes it on every tick.
            alive = [entry for entry in self._entries.copy().values() if entry.ends > now]
            if (fresh := tuple([entry.row for entry in alive][: settings.hud_rows])) != rows:
                rows = fresh
            self._seen = writes, now, min([entry.ends for entry in alive], default=inf), rows
        return rows


screen_log = ScreenLog()
hud_rows = screen_log.rows


def start_overlays() -> None:
    engines.use()
    engines.services.overlays.append(Layout(hud_rows).patches)


def hud(
    key: Hashable, text: object, ticks: int = DEFAULT_TICKS, indent: int = 0, color: Color = "white"
) -> None:
    """Show `text` for so many ticks: -1 for good, 0 to take it down. The same key updates in place."""
    if __debug__:
        row = Row(_one_line(text), min(max(int(indent), 0), MOST_INDENT), _color_name(color), _one_line(key))
        screen_log.write(key, row, int(ticks))


def _one_line(value: object) -> str:
    if len(text := str(value)) > MOST_CHARACTERS:
        text = text[: MOST_CHARACTERS - 1] + "…"
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)


def _color_name(color: Color) -> str:
    if isinstance(color, str):
        return color[:MOST_CHARACTERS].lower()
    red, green, blue, *_ = (min(max(int(part), 0), 255) for part in color)
    return f"#{red:02x}{green:02x}{blue:02x}"
