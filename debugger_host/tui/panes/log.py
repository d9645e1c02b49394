"""The log: the game's entries and output, the host's notices, and the commands given with their answers."""

from functools import partial
from itertools import chain

from ...errors import CommandError
from ..keys import key
from ..lines import search_pattern
from ..log_rows import IN_TRACEBACK, head_of
from ..log_view import THRESHOLDS, LogView
from ..logbook import LogRow
from ..pane_base import Place


class LogPane(LogView):
    title = "Log"
    place = Place.BOTTOM
    order = 30

    def on_click(self, x: int, y: int) -> None:
        if y < len(self._on_screen):
            was_there = self._anchor and self._on_screen[y] == self.cursor
            if was_there:
                self.jump()
            else:
                self.move_to(self._on_screen[y])

    @property
    def _row(self) -> LogRow:
        if not self.count():
            raise CommandError("the log is empty")
        return self._book.shown[self._index]

    @key("enter", hint="source")
    def jump(self) -> None:
        """Go to the line that logged it, or that a traceback names"""
        row = self._row
        above = self._book.shown[max(self._index - 1, 0)]
        found = IN_TRACEBACK.search(row.text) or (
            row.text.startswith("    ") and IN_TRACEBACK.search(above.text)
        )
        if found:
            self.ui.open_source(found[1], int(found[2]), row.origin.game)
        elif row.origin.file:
            self.ui.open_source(row.origin.file, row.origin.line, row.origin.game)
        else:
            raise CommandError("this row names no line of source")

    @key("/", hint="search")
    def search(self) -> None:
        """Search, from the newest back"""

        def look(text: str) -> None:
            self._search_text = text
            if text:
                self._find(self._index + 1, -1)

        self.ui.ask("search", look, on_cancel=partial(look, ""))

    @key(".", hint="older match", when=lambda self: self._search_text)
    def older_match(self) -> None:
        """Go to the next older match"""
        self._find(self._index, -1)

    @key(",")
    def newer_match(self) -> None:
        """Go to the next newer match"""
        self._find(self._index + 1, 1)

    def _find(self, wrap_at: int, step: int) -> None:
        if not self._search_text:
            raise CommandError("/ starts a search")
        pattern, shown = search_pattern(self._search_text), self._book.shown
        for index in list(chain(range(wrap_at, len(shown)), range(wrap_at)))[::step]:
            if pattern.search(f"{head_of(shown[index])} {shown[index].text}"):
                self.move_to(index)
                return
        raise CommandError(f"{self._search_text!r} is not in the log")

    @key("l", hint="level")
    def level(self) -> None:
        """Raise the lowest level shown, round and round"""
        self._threshold = (self._threshold + 1) % len(THRESHOLDS)
        self._refilter()

    @key("F", hint="filter")
    def filter(self) -> None:
        """Show only the rows that hold some text, or a category's name"""

        def apply(text: str) -> None:
            self._filter_text = text
            self._refilter()

        self.ui.ask("filter", apply, self._filter_text)

    @key("m")
    def mute(self) -> None:
        """Hide this row's category"""
        if not self._row.origin.category:
            raise CommandError("this row has no category")
        self._muted.add(self._row.origin.category)
        self._refilter()

    @key("a", hint="show all", when=lambda self: self._threshold or self._filter_text or self._muted)
    def show_all(self) -> None:
        """Take every filter away"""
        self._threshold, self._filter_text, self._muted = 0, "", set()
        self._refilter()

    @key("v")
    def view_whole(self) -> None:
        """Show this row across the screen"""
        self.ui.show_sheet("Log", [[("", f"{head_of(self._row)} {self._row.text}".strip())]])

    @key("X")
    def clear(self) -> None:
        """Empty the log"""
        self._book.clear()
        self._anchor, self._lost = None, 0
