"""The log's rows: repeats folded, memory bounded, and a filtered view that is kept up as they come."""

import itertools
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from ..model.game import Game

MOST_ROWS = 100_000
_MOST_CHARACTERS = 20_000_000
_LONGEST_ROW = 2000  # a longer line takes several rows


@dataclass(frozen=True, slots=True)
class Origin:
    level: str  # a log's, or: stdout, stderr, notice, advice, command, answer
    category: str = ""
    file: str = ""
    line: int = 0
    game: Game | None = None


@dataclass(slots=True)
class LogRow:
    origin: Origin
    text: str
    tick: int | None  # None for the host's own words, which belong to no moment of the game
    serial: int = 0
    is_first: bool = True  # of its entry
    repeats: int = 1
    last_tick: int | None = None


class LogBook:
    def __init__(self) -> None:
        self.shown: list[LogRow] = []
        self.dropped = 0
        self._rows: list[LogRow] = []
        self._keeps: Callable[[LogRow], bool] = lambda _: True
        self._serials = itertools.count(1)
        self._characters = 0
        self._last: tuple[Origin, str, LogRow] | None = None
        self._unfinished: LogRow | None = None  # printed, with no newline yet

    def add(self, origin: Origin, text: str, tick: int | None = None) -> None:
        if self._unfinished:  # a half-printed line lies between, so this entry is no repeat
            self._unfinished = self._last = None
        if self._last and self._last[1] == text and self._last[0] == origin:
            self._last[2].repeats += 1
            self._last[2].last_tick = tick
            return
        pieces = [
            line[start : start + _LONGEST_ROW]
            for line in text.replace("\r\n", "\n").split("\n")
            for start in range(0, len(line) or 1, _LONGEST_ROW)
        ]
        rows = [self._append(LogRow(origin, piece, tick, is_first=not at)) for at, piece in enumerate(pieces)]
        self._last = origin, text, rows[0]
        if len(self._rows) > MOST_ROWS * 1.1 or self._characters > _MOST_CHARACTERS:
            self._trim()

    def print(self, origin: Origin, text: str, tick: int) -> None:
        """Output comes in pieces that may end anywhere."""
        if (start := self._unfinished) and start.origin == origin:
            text, self._unfinished = start.text + text, None
            self._characters -= len(self._rows.pop().text)
            if self.shown and self.shown[-1] is start:
                self.shown.pop()
        *lines, rest = text.split("\n")
        for line in lines:
            self.add(origin, line.removesuffix("\r"), tick)
        if len(rest) > _LONGEST_ROW:
            self.add(origin, rest, tick)
        elif rest:
            self._last = None if self._unfinished else self._last
            self._unfinished = self._append(LogRow(origin, rest, tick))

    def filter(self, keeps: Callable[[LogRow], bool]) -> None:
        self._keeps = keeps
        self.shown = list(filter(keeps, self._rows))

    def remove(self, is_unwanted: Callable[[LogRow], bool]) -> None:
        kept = [row for row in self._rows if not is_unwanted(row)]
        if len(kept) < len(self._rows):
            self._rows, self._last, self._unfinished = kept, None, None
            self._characters = sum(len(row.text) for row in kept)
            self.filter(self._keeps)

    def clear(self) -> None:
        self._rows, self.shown, self._last, self._unfinished = [], [], None, None
        self._characters = self.dropped = 0

    def index_of(self, serial: int) -> int:
        """The index in `shown` of the row with this serial, or of the nearest row."""
        return min(bisect_left(self.shown, serial, key=lambda row: row.serial), len(self.shown) - 1)

    def _append(self, row: LogRow) -> LogRow:
        row.serial = next(self._serials)
        self._rows.append(row)
        self._characters += len(row.text)
        if self._keeps(row):
            self.shown.append(row)
        return row

    def _trim(self) -> None:
        """Drops many old rows at once, so that it is rarely needed."""
        count = 0
        while len(self._rows) - count > MOST_ROWS or self._characters > _MOST_CHARACTERS * 0.9:
            self._characters -= len(self._rows[count].text)
            count += 1
        del self.shown[: bisect_left(self.shown, self._rows[count].serial, key=lambda row: row.serial)]
        del self._rows[:count]
        self.dropped += count
