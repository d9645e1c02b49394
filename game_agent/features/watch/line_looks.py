"""The slow way, which misses nothing: a look after every line of the game's own code."""

import re
from threading import get_ident
from types import FrameType

from ...control.control import Control
from ...runtime.limits import explain
from ...runtime.threads import game_frames
from ...tracing.code_index import CodeIndex
from ...tracing.entries import is_in_trigger
from .arrangement import Arrangement
from .looks import Looks
from .watched import Watched


class LineLooks:
    def __init__(self, index: CodeIndex, control: Control, watches: Arrangement, looks: Looks) -> None:
        self._index, self._control, self._watches, self._looks = index, control, watches, looks
        self._last_lines: dict[int, tuple[FrameType, int]] = {}  # what each thread is running
        watches.lines_wanted.add(self._turn)

    def _turn(self, is_on: bool) -> None:
        self._last_lines = {}
        for ident, top in game_frames().items() if is_on else ():
            self._note_line(ident, top)
        self._control.observe(self, is_on)

    def on_line(self, frame: FrameType) -> None:
        self.look_back(frame)
        self._note_line(get_ident(), frame)

    def on_exit(self, frame: FrameType) -> None:
        self.look_back(frame)
        self._note_line(get_ident(), frame.f_back)  # the rest of the caller's line runs with no event

    def _note_line(self, ident: int, frame: FrameType | None) -> None:
        while frame and not self._index.is_game_code(frame.f_code):
            frame = frame.f_back
        if frame and self._watches.wants_lines:
            self._last_lines[ident] = frame, self._index.line_of(frame)
        else:
            self._last_lines.pop(ident, None)

    def look_back(self, frame: FrameType) -> None:
        for plan in self._watches.slow:
            watch = plan.watch
            if watch.differs(watch.path.walk()) and not is_in_trigger(frame):
                mine = self._own_line(frame)
                # Another thread may have written it just before it lost the GIL. Its line would name it.
                named = (it for it in (mine, *self._last_lines.copy().values()) if self._names(watch, *it))
                if len(self._last_lines) > 1:
                    explain(
                        f"{watch.request.expression} is compared between lines, and other threads run lines "
                        "meanwhile; if two write at once, their changes show as one"
                    )
                self._looks.look([plan], *next(named, mine))
        if self._watches.exposures.by_address and not is_in_trigger(frame):
            self._watches.every.look_at_exposed(self._watches.exposures.objects(), *self._own_line(frame))

    def _own_line(self, frame: FrameType) -> tuple[FrameType, int]:
        return self._last_lines.get(get_ident()) or (frame, self._index.line_of(frame))

    def _names(self, watch: Watched, frame: FrameType, line: int) -> bool:
        text = self._index.info(frame.f_code).script.lines[line - 1 : line]
        return not watch.words.isdisjoint(re.findall(r"\w+", "".join(text)))
