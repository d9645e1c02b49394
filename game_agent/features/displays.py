"""Expressions that are read at each tick's end."""

import math
import re
import sys
from numbers import Real
from types import FrameType

from ...protocol.errors import LocalError
from ...protocol.messages.ticks import MOST_DISPLAYS, REPORT_SECONDS, TICKS_KEPT, TickReport, TickSettings
from ..breakpoints.table import BreakpointTable
from ..inspection.attributes import is_a
from ..inspection.cancellable import Cancellable
from ..inspection.evaluate import Snippet
from ..inspection.previews import Previewer
from ..runtime.bounded_queue import BoundedQueue
from ..runtime.cpython.frame_locals import variable_names
from ..runtime.faults import guarded
from ..runtime.hooks import Hooks
from ..runtime.outbox import Outbox, Policy
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent, in_agent, stack_of
from ..tracing.code_index import CodeIndex
from ..world.clocks import GameClock
from ..world.ticks import ticks

_PATIENCE_SECONDS = 1.0
_ROOM = 80


class Displays:
    def __init__(
        self,
        hooks: Hooks,
        outbox: Outbox,
        clock: GameClock,
        index: CodeIndex,
        table: BreakpointTable,
        names: dict[str, object],
    ) -> None:
        self._clock, self._index, self._table, self._names = clock, index, table, names
        self._snippets: dict[str, tuple[Snippet, frozenset[str]]] = {}  # each with the names in it
        room = TICKS_KEPT * MOST_DISPLAYS
        self._values: BoundedQueue[tuple[str, int, str, float | None]] = outbox.queue(
            Policy(
                lambda values: TickReport([], values),
                room,
                room,
                is_live=True,
                seconds_between=REPORT_SECONDS,
            )
        )
        self._runner = Cancellable()
        self._reading: str | None = None
        self._waited = 0.0
        self._endless: set[str] = set()
        hooks.poll.add(self._poll)
        Patcher(until=hooks.detached).listen(ticks.ended, self._on_tick)

    def use(self, settings: TickSettings) -> None:
        self._endless &= set(settings.displays)
        self._snippets = {
            text: (Snippet(text), frozenset(re.findall(r"(?<![.\w])\w+", text)))
            for text in settings.displays[:MOST_DISPLAYS]
        }

    def _on_tick(self) -> None:
        if self._snippets:
            self._clock.waiting(self._read)

    @guarded
    def _read(self) -> None:
        if ticks.thread in in_agent:  # the user's own expression has drawn a frame
            return
        with InAgent(), self._table.uncounted():
            is_game_code = self._index.is_game_code
            frames = [frame for frame in stack_of(sys._getframe(1)) if is_game_code(frame.f_code)]
            for text, (snippet, names) in self._snippets.items():
                self._values.add(
                    (text, ticks.count - 1, *self._value(text, snippet, _frame_for(names, frames)))
                )

    def _value(self, text: str, snippet: Snippet, frame: FrameType | None) -> tuple[str, float | None]:
        def read() -> tuple[str, float | None]:
            value = snippet.run(frame, {name: it for name, it in self._names.items() if name in text})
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
