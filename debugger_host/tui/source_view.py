"""A file on the screen, following the game's stops. The source pane adds the keys."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from ...breakpoints.model import Entry
from ...protocol.messages.control import Frame
from ...protocol.messages.inspection import Variable
from ..errors import CommandError
from ..model.events import Changed, Event, Exited, Joined, Stopped
from ..model.game import Game
from ..model.sources import Source
from ..model.topics import Topic
from .annotations import draw_banner, draw_value_rows, read_values
from .gutter import entries_by_line, sign_of
from .lines import Line, as_bar, between, cut, mark, note, text_of, width_of
from .listing import ListPane
from .project_files import read_source
from .syntax import Highlighter, names_in
from .ui import OpenSource, Ui
from .welcome import welcome

_DISK_SECONDS = 1.0
_KEPT_FILES = 16


@dataclass
class OpenFile:
    source: Source
    _stamp: object = None
    differs: bool = False

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter(self.source.lines)

    def check_disk(self) -> bool:
        """True if the file has been saved since the last look."""
        with suppress(OSError):
            if (path := self.source.local_path) and (stamp := path.stat().st_mtime_ns) != self._stamp:
                self._stamp, self.differs = stamp, self.source.differs_from_disk()
                return True
        return False


class SourceView(ListPane):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self.file: OpenFile | None = None
        self.entries: dict[int, list[Entry]] = {}
        self.wanted = ""  # by the search
        self.left = 0
        self.rows: list[int] = []  # the index of the line on each row of the pane
        self._recent: list[OpenFile] = []
        self._problem = ""
        self._is_behind = False  # the game moved while the pane was hidden
        self._values: tuple[object, list[Variable]] = (None, [])
        self._loading: asyncio.Task[object] | None = None

    @property
    def frame(self) -> Frame | None:
        """The chosen frame, if it is in this file."""
        frame = self.debugger.current and self.debugger.current.frame
        return frame if frame and self.file and self.file.source.script == frame.script else None

    # Following.

    def on_event(self, event: Event) -> None:
        topic = event.topic if isinstance(event, Changed) else None
        if isinstance(event, OpenSource):
            self.ui.layout.show(self, focus=True)
            self.open(partial(read_source, self.debugger, event.file, event.game), event.line)
        elif isinstance(event, Stopped) and event.game is not self.debugger.current:
            return
        elif isinstance(event, Stopped) or topic in (Topic.SELECTION, Topic.GAMES, Topic.VALUES):
            self.follow()
        elif topic == Topic.SOURCES and self.file and not self.frame:  # a frame goes on with its old text
            self.open(partial(read_source, self.debugger, self.file.source.file), 0)
        elif isinstance(event, Joined) and event.game is self.debugger.current:
            self._start(partial(self._open_first, event.game))
        if topic in (Topic.BREAKPOINTS, Topic.GAMES) or isinstance(event, Exited):
            self._place_breakpoints()

    def on_show(self) -> None:
        if self._is_behind:
            self.follow()

    def on_resize(self) -> None:
        self.top = self.cursor
        self.reveal(self.cursor)

    def follow(self) -> None:
        self._is_behind = not self.is_visible
        if self.is_visible and (game := self.debugger.current) and (frame := game.frame):
            self._start(partial(self._follow, game, frame))

    def open(self, read: Callable[[], Awaitable[Source]], line: int) -> None:
        async def work() -> None:
            self._use(await read(), line)

        self._start(work)

    def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            await work()

        if self._loading:
            self._loading.cancel()
        self._loading = self.ui.load(run())

    async def _follow(self, game: Game, frame: Frame) -> None:
        stop = game.stop_number
        try:
            file = self._use(await self.debugger.sources.of_script(game, frame.script), frame.line)
        except CommandError as error:
            self.file, self._problem = None, f"{frame.function}, line {frame.line}: {error}"
            return
        if game.stop_number == stop and 0 < frame.line <= self.count():
            names = names_in(file.highlighter.line(frame.line - 1))
            self._values = (game, stop, frame.handle), await read_values(game, names)

    async def _open_first(self, game: Game) -> None:
        """The file that was open, as this game has it; or else the one that it starts with."""
        module = game.info.name.replace(".", "/")
        names = [game.info.name, f"{module}.py", f"{module}/__main__.py"]
        if self.file:
            names.insert(0, self.file.source.file)
        for name in names:
            with suppress(CommandError):
                self._use(await self.debugger.sources.of_file(game, name), 0)
                return

    def _use(self, source: Source, line: int) -> OpenFile:
        file = next((each for each in self._recent if each.source == source), None) or OpenFile(source)
        self._recent = [file, *(each for each in self._recent if each is not file)][:_KEPT_FILES]
        if not self.file or self.file.source.file != source.file:
            self.cursor = self.top = 0
        is_new, self.file, self._problem, self.left = self.file is not file, file, "", 0
        if is_new:
            self._place_breakpoints()
        file.check_disk()
        self.reveal(line - 1 if line else self.cursor)
        return file

    def reveal(self, index: int) -> None:
        """Steps within the view leave it still."""
        self.move_to(index)
        margin = self.height // 5
        if not self.top + margin <= self.cursor < self.top + self.height - margin - 1:
            self.top = max(self.cursor - self.height * 2 // 5, 0)

    def _place_breakpoints(self) -> None:
        self.entries = entries_by_line(self.debugger, self.file.source.file) if self.file else {}

    async def watch(self, game: Game) -> None:
        while True:
            await asyncio.sleep(_DISK_SECONDS)
            if self.file and self.file.check_disk():
                self.ui.redraw()

    # Drawing.

    @property
    def is_waiting(self) -> bool:
        return not (self.debugger.live_games or self.debugger.process or self.has_focus)

    def caption(self) -> Line:
        if not self.file or self.is_waiting:
            return []
        frame = self.frame
        line: Line = [("bold", self.file.source.name)]
        line += (
            [("", f":{frame.line}"), ("class:dim", " in "), ("class:function", frame.function)]
            if frame
            else []
        )
        warning = (
            "differs from disk" if self.file.differs else "unchecked copy" * self.file.source.is_unchecked
        )
        line = [("class:match", f" {warning} "), ("", " "), *line] if warning else line
        is_past = self.debugger.current and self.debugger.current.is_past
        return [("class:badge-rewind", " PAST "), ("", " "), *line] if is_past else line

    def count(self) -> int:
        return len(self.file.source.lines) if self.file else 0

    def draw(self) -> list[Line]:
        game, frame, self.rows = self.debugger.current, self.frame, []
        if not self.file or self.is_waiting:
            if game and game.frame:
                return [*note(self._problem, self.width), [], *draw_banner(game, self.width)]
            return welcome(self.debugger, self.width)
        current = frame.line - 1 if frame and 0 < frame.line <= self.count() else -1
        block = self._draw_stop(game, frame) if game and frame and current >= 0 else [[]]
        extra = len(block) - 1 if self.top <= current <= self.cursor else 0
        first = self.scroll_to_cursor(max(self.height - extra, 1)).start
        lines: list[Line] = []
        for index in range(first, min(first + self.height, self.count())):
            drawn = block if index == current else [self.draw_row(index)]
            lines += drawn
            self.rows += [index] * len(drawn)
        return lines

    @property
    def gutter_width(self) -> int:
        return len(str(self.count())) + 5

    def draw_row(self, index: int) -> Line:
        line = self._draw_code(index, " ")
        return as_bar(line, "class:selected", self.width) if index == self.cursor and self.has_focus else line

    def _draw_code(self, index: int, pointer: str) -> Line:
        assert self.file
        entries = self.entries.get(index + 1)
        code = mark(self.file.highlighter.line(index), self.wanted)
        return [
            sign_of(self.debugger, max(entries, key=lambda each: each.enabled)) if entries else ("", " "),
            ("bold" if index == self.cursor else "class:dim", f"{index + 1:>{self.gutter_width - 4}} "),
            ("class:pointer", f"{pointer} "),
            *(between(code, self.left, self.left + self.width) if self.left else code),
        ]

    def _draw_stop(self, game: Game, frame: Frame) -> list[Line]:
        """The current line, and the rows beneath it."""
        line = self._draw_code(frame.line - 1, "▷" if game.frame_index else "▶")
        values = self._values[1] if self._values[0] == (game, game.stop_number, frame.handle) else []
        code = text_of(line[3:])
        margin = self.gutter_width + min(len(code) - len(code.lstrip()), self.width // 8)
        room = self.width - width_of(line) - 4
        below = draw_value_rows(values, self.width - margin - 1)
        if len(below) == 1 and (width_of(below[0]) <= room or (len(values) == 1 and room >= 40)):
            line, below = [*line, ("", "   "), *cut(below[0], room)], []
        has_cursor = self.has_focus and self.cursor == frame.line - 1
        bar = "class:past" if game.is_past else "class:current"
        rows = [as_bar(line, "class:selected" if has_cursor and not game.is_past else bar, self.width)]
        rows += [as_bar([("", " " * margin), *row], bar, self.width) for row in below]
        return rows + [[("", " " * margin), *row] for row in draw_banner(game, self.width - margin)]
