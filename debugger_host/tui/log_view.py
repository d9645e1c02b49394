"""The log on the screen: what goes into it, and which rows show. The log pane adds the keys."""

import time

from ..features.ticks import TickHistory
from ..model.events import Changed, Dropped, Event, Exited, Joined, Logged, Noticed, Printed, Stopped
from ..model.game import Game
from ..model.topics import Topic
from ..model.viewpoint import Viewpoint
from ..text import shortened
from .lines import Line, as_bar, search_pattern, wrap
from .listing import ListPane
from .log_rows import draw_log_row, head_of
from .logbook import LogBook, LogRow, Origin
from .ui import Answered, Asked, Ui
from .way_back import advice_after

THRESHOLDS = ("debug", "info", "warn", "error")
_RANKS = {"debug": 0, "info": 1, "stdout": 1, "warn": 2, "stderr": 2}  # all others always show
_QUIET_SECONDS = 2.0


def _row_of(event: Stopped) -> str:
    stop, (file, line, _) = event.callstack, event.place
    why = stop.reason + (f", tick {stop.tick}" if stop.tick else "")
    row = f"{event.mark}stop at {event.game.short_name(file)}:{line} ({why})"
    return f"{row}: {stop.message}" if stop.message and not event.error else row


class LogView(ListPane):
    wants_output = True

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._book = LogBook()
        self._anchor: tuple[int, int] | None = None  # the serials of the cursor and the top; None to follow
        self._on_screen: list[int] = []  # the index of the row on each of the pane's rows
        self._threshold = 0
        self._filter_text = self._search_text = ""
        self._muted: set[str] = set()
        self._tick = 0  # the latest heard of
        self._last_output_time = 0.0
        self._has_prints = False
        self._lost = 0  # on the way from the game
        self._arrival: tuple[Game, int] | None = None  # the past, and the tick to which it last moved

    # Listening.

    def on_event(self, event: Event) -> None:
        if isinstance(event, Logged):
            self._tick, self._last_output_time = event.tick, time.monotonic()
            origin = Origin(event.level, event.category, event.file, event.line, event.game)
            self._book.add(origin, f"{event.message}\n{event.stack}".rstrip("\n"), event.tick)
        elif isinstance(event, Printed):
            self._last_output_time, self._has_prints = time.monotonic(), True
            reported = event.game.state(TickHistory).present if event.game else 0
            self._book.print(Origin(event.stream, game=event.game), event.text, max(self._tick, reported))
        elif isinstance(event, Stopped):
            self._on_stop(event)
        elif isinstance(event, Dropped):
            self._lost += sum(event.counts.values())
            self._book.add(Origin("warn"), event.message)
        elif isinstance(event, Joined):
            self._tick = 0
            self._book.add(Origin("notice"), event.as_text())
        elif isinstance(event, Asked):
            self._book.add(Origin("command"), event.line)
            self._anchor = None
        elif isinstance(event, Answered):
            self._on_answer(event)
        elif event == Changed(Topic.GAMES) and self._arrival and not self._arrival[0].is_live:
            self._leave_past(self._arrival[0])
        elif event == Changed(Topic.VIEWPOINT):
            self._refilter()
        elif text := event.as_text():
            is_error = isinstance(event, Noticed) and event.is_error
            self._book.add(Origin("error" if is_error else "notice"), text.rstrip("\n"))
            if is_error and not self.is_visible:
                self.ui.say(text, is_error=True)
            if isinstance(event, Exited) and not self.debugger.live_games:
                self.ui.layout.show(self)
        else:
            return
        if advice := advice_after(self.debugger, event):
            self._book.add(Origin("advice"), advice)
            if not self.is_visible:
                self.ui.say(advice)
        if self.is_visible:
            self.ui.redraw()

    def _on_stop(self, event: Stopped) -> None:
        self._tick, self._last_output_time = event.callstack.tick, 0.0
        if event.game.is_past and self.debugger.search:
            self._arrive(event.game, event.callstack.tick)
        if event.game is not self.debugger.current:
            self._book.add(Origin("warn", game=event.game), event.as_text())
        else:
            self._book.add(Origin("notice", "", *event.place[:2]), _row_of(event), self._tick)
        if event.error:
            text = event.error.traceback or f"{event.error.type}: {event.error.message}"
            self._book.add(Origin("stderr", game=event.game), text.rstrip("\n"), self._tick)

    def _arrive(self, past: Game, tick: int) -> None:
        """The run's rows before that tick show, and then what the replay adds as it runs on."""
        is_elsewhere, self._arrival = self._arrival != (past, tick), (past, tick)

        def is_earlier(row: LogRow) -> bool:  # a printed row has no sure tick
            return not past.origin and bool(row.origin.category) and (row.tick or 0) < tick

        self._book.remove(lambda row: row.origin.game is past and not is_earlier(row))
        if is_elsewhere:
            self._refilter()

    def _leave_past(self, past: Game) -> None:
        self._arrival = None
        if past.origin:
            self._book.remove(lambda row: row.origin.game is past)
        self._refilter()

    def _on_answer(self, event: Answered) -> None:
        """An answer that the log would hide, or sweep away, also shows over the panes."""
        self._book.add(Origin("error" if event.is_error else "answer"), event.text)
        lines = [[("class:stderr" * event.is_error, text.expandtabs(4))] for text in event.text.split("\n")]
        is_busy = time.monotonic() - self._last_output_time < _QUIET_SECONDS
        is_tall = sum(len(wrap(line, self.width - 1, 2)) for line in lines[: self.height]) >= self.height
        is_wide = len(lines) > 1 and any(len(wrap(line, self.width - 1)) > 1 for line in lines[: self.height])
        if is_busy or is_tall or is_wide or not self.is_visible:
            self.ui.show_sheet(shortened(event.line.partition("\n")[0], 40), lines)

    def _refilter(self) -> None:
        upto, pattern = self.debugger.state(Viewpoint).tick, search_pattern(self._filter_text)
        past, arrived = self._arrival or (None, 0)

        def is_of_that_time(row: LogRow, tick: int) -> bool:
            if not (past and past.origin):
                return upto is None or tick <= upto
            if upto is not None:
                return tick <= upto and row.origin.game is not past
            return tick < arrived or row.origin.game is not past.origin

        def keeps(row: LogRow) -> bool:
            if row.tick is None:
                return True
            return (
                _RANKS.get(row.origin.level, len(THRESHOLDS)) >= self._threshold
                and row.origin.category not in self._muted
                and is_of_that_time(row, row.tick)
                and (not self._filter_text or bool(pattern.search(f"{head_of(row)} {row.text}")))
            )

        self._book.filter(keeps)

    # Drawing.

    def caption(self) -> Line:
        upto = self.debugger.state(Viewpoint).tick
        behind = self.count() - 1 - self._index
        arrived = self._arrival[1] if self._arrival and self._arrival[0].origin and upto is None else None
        words = [
            arrived is not None and f"before tick {arrived}",
            upto is not None and f"up to tick {upto}",
            (upto, arrived) != (None, None) and self._has_prints and "prints may be later",
            self._threshold and f"{THRESHOLDS[self._threshold]} and up",
            self._filter_text and f"with {self._filter_text!r}",
            self._muted and f"without {', '.join(sorted(self._muted))}",
            self._lost and f"{self._lost:,} dropped",
            self._book.dropped and f"{self._book.dropped:,} oldest gone",
            behind > 0 and f"↓ {behind:,}",
        ]
        text = " · ".join(word for word in words if isinstance(word, str) and word)
        return [("class:warning", text)] if text else []

    def count(self) -> int:
        return len(self._book.shown)

    @property
    def _index(self) -> int:
        return self._book.index_of(self._anchor[0]) if self._anchor else self.count() - 1

    def draw(self) -> list[Line]:
        if not self.count():
            self._on_screen = []
            return []
        self.cursor = self._index
        rows = self._fill(range(self._book.index_of(self._anchor[1]), self.count())) if self._anchor else []
        if self._anchor and rows[0][0] > self.cursor:
            rows = self._fill(range(self.cursor, self.count()))
        if len(rows) < self.height:
            rows = self._fill(range(self.count() - 1, -1, -1))
        elif rows[-1][0] < self.cursor:
            rows = self._fill(range(self.cursor, -1, -1))
        self._on_screen = [index for index, _ in rows]
        if self._anchor:
            self._anchor = self._anchor[0], self._book.shown[rows[0][0]].serial
        return [
            as_bar(line, "class:selected", self.width) if index == self.cursor and self.has_focus else line
            for index, line in rows
        ]

    def _fill(self, indexes: range) -> list[tuple[int, Line]]:
        """A paneful, from the first of `indexes` downward or upward."""
        upto, names_game = self.debugger.state(Viewpoint).tick, len(self.debugger.live_games) > 1
        if upto is None and self._arrival and self._arrival[0].origin:
            upto = self._arrival[1] - 1
        rows: list[tuple[int, Line]] = []
        for index in indexes:
            lines = draw_log_row(self._book.shown[index], self.width, self._search_text, upto, names_game)
            rows += [(index, line) for line in lines[: self.height][:: indexes.step]]
            if len(rows) >= self.height:
                break
        return rows[: self.height][:: indexes.step]

    def move_to(self, index: int) -> None:
        """The cursor on the last row means following."""
        self.cursor, shown = max(min(index, self.count() - 1), 0), self._book.shown
        top = min(self._on_screen[0] if self._on_screen else 0, self.count() - 1)
        top_serial = self._anchor[1] if self._anchor else shown[top].serial if shown else 0
        self._anchor = (shown[self.cursor].serial, top_serial) if self.cursor < self.count() - 1 else None

    def on_scroll(self, rows: int) -> None:
        self.move_to((self._on_screen[0 if rows < 0 else -1] if self._on_screen else 0) + rows)
