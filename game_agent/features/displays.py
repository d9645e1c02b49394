"""Expressions that are read at each tick's end."""

from ...protocol.errors import LocalError
from ...protocol.messages.ticks import MOST_DISPLAYS, REPORT_SECONDS, TICKS_KEPT, TickReport, TickSettings
from ..breakpoints.table import BreakpointTable
from ..control.evaluations import Evaluations
from ..inspection.cancellable import Cancellable, TooSlow
from ..inspection.evaluate import Snippet
from ..inspection.previews import Previewer, number_of
from ..runtime.bounded_queue import BoundedQueue
from ..runtime.faults import guarded
from ..runtime.hooks import Hooks
from ..runtime.outbox import Outbox, Policy
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent, in_agent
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
        table: BreakpointTable,
        evaluations: Evaluations,
    ) -> None:
        self._clock, self._table, self._evaluations = clock, table, evaluations
        self._snippets: dict[str, Snippet] = {}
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
        self._endless: set[str] = set()
        self._hear_ticks = Patcher(until=hooks.detached).listen_later(ticks.ended, self._on_tick)

    def use(self, settings: TickSettings) -> None:
        self._endless &= set(settings.displays)
        self._snippets = {text: Snippet(text) for text in settings.displays[:MOST_DISPLAYS]}
        if self._snippets:
            self._hear_ticks()

    def _on_tick(self) -> None:
        if self._snippets:
            self._clock.waiting(self._read_in_game)

    @guarded
    def _read_in_game(self) -> None:
        if ticks.thread not in in_agent:  # else the user's own expression has drawn a frame
            self.read()

    def read(self) -> None:
        """At a tick's end."""
        with InAgent(), self._table.uncounted():
            for text, snippet in self._snippets.items():
                self._values.add((text, ticks.count - 1, *self._value(text, snippet)))

    def _value(self, text: str, snippet: Snippet) -> tuple[str, float | None]:
        def read() -> tuple[str, float | None]:
            scope = self._evaluations.running_scope(snippet.names)
            with snippet.kept_chance:  # a getter may draw too
                value = snippet.run(scope.frame, scope.names)
            return Previewer().text(value, _ROOM)[0], number_of(value)

        try:
            if text not in self._endless:
                return self._runner.run(read, _PATIENCE_SECONDS)
        except TooSlow:
            self._endless.add(text)
        except LocalError as error:
            return f"<{error}"[: _ROOM - 1] + ">", None
        return f"<it took over {_PATIENCE_SECONDS:.0f} s, and is no longer read>", None
