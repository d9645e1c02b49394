"""Expressions that are read at each tick's end."""

import math
import re
import sys
from collections import deque
from numbers import Real
from types import FrameType
from typing import TYPE_CHECKING

from ...protocol.errors import LocalError
from ...protocol.messages.ticks import MOST_DISPLAYS, TICKS_KEPT, TickSettings
from ..inspection.attributes import is_a
from ..inspection.cancellable import Cancellable
from ..inspection.evaluate import Snippet
from ..inspection.frame_locals import variable_names
from ..inspection.previews import Previewer
from ..threads import Inside, inside, stack_of
from .counter import ticks

if TYPE_CHECKING:
    from ..agent import Agent

_PATIENCE_SECONDS = 1.0
_ROOM = 80


class Displays:
    def __init__(self, agent: "Agent") -> None:
        self.snippets: dict[str, tuple[Snippet, frozenset[str]]] = {}  # each with the names in it
        self.values: deque[tuple[str, int, str, float | None]] = deque(maxlen=TICKS_KEPT * MOST_DISPLAYS)
        self._agent = agent
        self._runner = Cancellable()
        self._reading: str | None = None
        self._waited = 0.0
        self._endless: set[str] = set()
        agent.hooks.poll.add(self._poll)

    def use(self, settings: TickSettings) -> None:
        self._endless &= set(settings.displays)
        self.snippets = {
            text: (Snippet(text), frozenset(re.findall(r"(?<![.\w])\w+", text)))
            for text in settings.displays[:MOST_DISPLAYS]
        }

    def read(self) -> None:
        if ticks.thread in inside:  # the user's own expression has drawn a frame
            return
        with Inside(), self._agent.breakpoints.uncounted():
            is_game_code = self._agent.index.is_game_code
            frames = [frame for frame in stack_of(sys._getframe(1)) if is_game_code(frame.f_code)]
            for text, (snippet, names) in self.snippets.items():
                self.values.append(
                    (text, ticks.count, *self._value(text, snippet, _frame_for(names, frames)))
                )

    def _value(self, text: str, snippet: Snippet, frame: FrameType | None) -> tuple[str, float | None]:
        def read() -> tuple[str, float | None]:
            value = snippet.run(frame, {name: it for name, it in self._agent.names.items() if name in text})
            return Previewer().text(value, _ROOM)[0], _number(value)

        if text in self._endless:
            return f"<it took over {_PATIENCE_SECONDS:.0f} s, and is no longer read>", None
        self._waited, self._reading = 0.0, text
        try:
            return self._runner.run(read)
        except LocalError as error:
            return f"<{error}"[: _ROOM - 1] + ">", None
        finally:
            self._reading = None

    def _poll(self, elapsed: float) -> None:
        if text := self._reading:
            self._waited += elapsed
            if self._waited > _PATIENCE_SECONDS:
                self._endless.add(text)
                self._runner.cancel()


def _frame_for(names: frozenset[str], frames: list[FrameType]) -> FrameType | None:
    """A game's state is often in the variables or the module of its main loop. None stands for `__main__`."""
    for frame in frames:
        if not names.isdisjoint(variable_names(frame.f_code)):
            return frame
    if not vars(sys.modules["__main__"]).keys().isdisjoint(names):
        return None
    return next((frame for frame in frames if not frame.f_globals.keys().isdisjoint(names)), None)


def _number(value: object) -> float | None:
    try:
        number = float(value) if is_a(value, Real) else math.nan  # type: ignore[arg-type]
    except OverflowError:
        return None
    return number if math.isfinite(number) else None
