"""The source pane's keys: breakpoints, opening, searching and editing."""

from functools import partial
from itertools import chain
from typing import NoReturn

from ....breakpoints.grammar import written_place
from ....breakpoints.model import Entry
from ...commands.breakpoints import remove
from ...errors import CommandError
from ...model.sources import Source
from ..editor import edit
from ..gutter import ask_condition, switch
from ..keys import key
from ..lines import search_pattern
from ..overlays import Choice
from ..pane_base import Place
from ..project_files import project_files, read_source
from ..source_view import SourceView

_SIDEWAYS = 8


class SourcePane(SourceView):
    title = "Source"
    place = Place.MAIN
    order = 10

    def _has_file(self) -> bool:
        return bool(self.file) and not self.is_waiting

    @property
    def _source(self) -> Source:
        if not self.file or self.is_waiting:
            raise CommandError("no file is open; Ctrl-O opens one")
        return self.file.source

    @property
    def _location(self) -> str:
        return written_place(self._source.name, self.cursor + 1)

    @property
    def _entries_here(self) -> list[Entry]:
        return self.entries.get(self.cursor + 1, [])

    def on_click(self, x: int, y: int) -> None:
        if y < len(self.rows):
            self.move_to(self.rows[y])
            if x < self.gutter_width - 1:
                self.toggle()

    @key("b", "f9", hint="break", when=_has_file, everywhere=True)
    def toggle(self) -> None:
        """Set or remove a breakpoint at the source's cursor"""
        location = self._location
        if self._entries_here:
            remove(self.debugger, self._entries_here)
        else:
            self.ui.run(f"break {location}")

    @key("o", "c-o", hint="open", everywhere=True)
    def open_file(self) -> None:
        """Open a file by a few letters of its name"""

        async def choices() -> list[Choice]:
            files = await project_files(self.debugger)
            return [Choice(each.name, "", partial(self.ui.open_source, each.file)) for each in files]

        self.ui.choose("Open", choices)

    @key("g", "c-g", hint="go to", when=_has_file, everywhere=True)
    def go_to(self) -> None:
        """Go to a line by its number, or to a function in any file"""

        async def choices() -> list[Choice]:
            here = self.file and self.file.source.file
            files = sorted(await project_files(self.debugger), key=lambda each: each.file != here)
            return [
                Choice(name, f"{file.name}:{line}", partial(self.ui.open_source, file.file, line))
                for file in files
                for name, line in file.functions
            ]

        def takes_number(text: str) -> bool:
            if is_number := text.strip().isdecimal():
                self.ui.layout.show(self, focus=True)
                self.reveal(int(text[:12]) - 1)
            return is_number

        self.ui.choose("Line or function", choices, takes_number)

    @key("B")
    def condition(self) -> None:
        """Give this line's breakpoint a condition, a hit count or a log message"""
        old = next(iter(self._entries_here), None)
        ask_condition(self.ui, old.breakpoint.location if old else self._location, old)

    @key("space")
    def disable(self) -> None:
        """Disable or enable this line's breakpoint"""
        for entry in self._entries_here:
            switch(self.ui, entry)

    @key("enter")
    def repeat(self) -> None:
        """Repeat the last step"""
        if self.ui.repeatable:
            self.ui.run(self.ui.repeatable)

    @key("r")
    def until(self) -> None:
        """Run to the cursor"""
        self._give_line("until")

    @key("J")
    def jump(self) -> None:
        """Make the cursor's line the next to run"""
        self._give_line("jump")

    def _give_line(self, command: str) -> None:
        if not self.frame:
            raise CommandError("the game is not stopped in this file; set a breakpoint here")
        self.ui.run(f"{command} {self.cursor + 1}")

    @key("H")
    def back_to_stop(self) -> None:
        """Go back to where the game is stopped"""
        self.follow()

    @key("/", hint="search", when=_has_file)
    def search(self) -> None:
        """Search this file"""
        start, top = self.cursor, self.top

        def look(text: str) -> bool:
            self.wanted, self.cursor, self.top = text, start, top
            return not text or self._find(start, 1)

        self.ui.ask(
            "search", lambda text: look(text) or self._miss(), on_change=look, on_cancel=partial(look, "")
        )

    @key(".", hint="next match", when=lambda self: self.wanted)
    def next_match(self) -> None:
        """Go to the next match"""
        if not self._find(self.cursor + 1, 1):
            self._miss()

    @key(",")
    def previous_match(self) -> None:
        """Go to the previous match"""
        if not self._find(self.cursor - 1, -1):
            self._miss()

    def _find(self, start: int, step: int) -> bool:
        lines, pattern = self.file.source.lines if self.file else [], search_pattern(self.wanted)
        wrap_at = start + (step < 0)
        order = list(chain(range(wrap_at, len(lines)), range(min(wrap_at, len(lines)))))[::step]
        found = next((index for index in order if self.wanted and pattern.search(lines[index])), None)
        if found is not None:
            self.reveal(found)
        return found is not None

    def _miss(self) -> NoReturn:
        raise CommandError(f"{self.wanted!r} is not in this file" if self.wanted else "/ starts a search")

    @key("e", hint="edit", when=_has_file)
    async def edit_file(self) -> None:
        """Open $EDITOR at this line"""
        source = self._source
        if not source.local_path:
            raise CommandError(f"this machine has no copy of {source.name}")
        await edit(source.local_path, self.cursor + 1)
        if not (source.script and self.debugger.live_games):  # nothing runs the old text
            self.open(partial(read_source, self.debugger, source.file), 0)
        elif self.file:
            self.file.check_disk()

    @key("left", "h")
    def scroll_left(self) -> None:
        self.left = max(self.left - _SIDEWAYS, 0)

    @key("right", "l")
    def scroll_right(self) -> None:
        self.left += _SIDEWAYS
