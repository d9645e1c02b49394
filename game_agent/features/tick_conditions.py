"""`break when`: conditions that are tried at each tick's end, and stop where one has turned true."""

from functools import partial
from threading import get_ident

from ...protocol.messages.control import StopReason
from ..breakpoints.hits import CONDITION_ERRORS, Probe, TookTooLong, within_time
from ..breakpoints.table import BreakpointTable
from ..control.control import Control
from ..control.evaluations import Evaluations
from ..runtime.errors import describe_error
from ..runtime.faults import guarded
from ..runtime.hooks import Hooks
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent, in_agent
from ..world.ticks import ticks

_FAILURES_TO_TELL = 300  # in a row. A few are usual, as while a menu runs and there is no player yet.


class _Condition:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.was_true: bool | None = None  # until it has been tried
        self.failures = 0


class TickConditions:
    def __init__(
        self, hooks: Hooks, table: BreakpointTable, control: Control, evaluations: Evaluations
    ) -> None:
        self._table, self._control, self._evaluations = table, control, evaluations
        self._conditions: dict[Probe, _Condition] = {}
        self._due: list[str] = []  # for the stop that is about to come
        self._hear_ticks = Patcher(until=hooks.detached).listen_later(ticks.ended, guarded(self._on_tick))
        table.at_ticks.add(self._use)
        hooks.stop_begins.add(self._on_stop)

    def _use(self, probes: list[Probe]) -> None:
        self._conditions = {probe: self._conditions.get(probe) or _Condition(probe) for probe in probes}
        for each in self._conditions.values():
            if each.was_true is None:
                self._hear_ticks()
                self._control.submit(partial(self._try_first, each), True)

    def _try_first(self, condition: _Condition) -> None:
        """One that is true as it is set has not turned true, unless the game has yet to begin."""
        if condition.was_true is None:
            has_begun = ticks.count or not self._control.is_held
            condition.was_true = bool(has_begun and self._holds(condition))

    def _on_tick(self) -> None:
        if self._conditions and get_ident() not in in_agent:
            with InAgent(), self._table.uncounted():
                turned = [each.probe for each in self._conditions.values() if self._has_turned(each)]
            if turned and not self._control.passes_over:
                self._act([probe for probe in turned if None not in probe.skips and probe.hit()])

    def _has_turned(self, condition: _Condition) -> bool:
        was_true, condition.was_true = condition.was_true, self._holds(condition)
        return condition.was_true and was_true is False

    def _holds(self, condition: _Condition) -> bool:
        probe, snippet, holds, pending = condition.probe, condition.probe.condition, False, ""
        if probe.is_endless or not snippet:
            return False
        scope = self._evaluations.running_scope(snippet.names)
        try:
            holds, condition.failures = within_time(lambda: bool(snippet.run(scope.frame, scope.extra))), 0
        except TookTooLong as error:
            probe.failed(error)
        except CONDITION_ERRORS as error:
            pending, condition.failures = f"it raises {describe_error(error)}", condition.failures + 1
            if condition.failures == _FAILURES_TO_TELL:
                explain(f"`{probe.breakpoint.location}` counts as false, since {pending}")
        if probe.is_endless or bool(pending) != bool(probe.pending):
            probe.pending = pending
            self._table.report([probe])
        return holds

    def _act(self, probes: list[Probe]) -> None:
        with InAgent():
            self._table.report(probes)
            for probe in (each for each in probes if each.message):
                names = (part[1].names for part in probe.message if not isinstance(part, str))
                frame = self._evaluations.running_scope(frozenset().union(*names)).frame
                self._control.logged(probe.render(frame), "", 0)
        if stopping := [each.breakpoint for each in probes if not each.message]:
            self._due = list(map(str, stopping))
            message = " and ".join(f"`{each.condition}`" for each in stopping) + " turned true"
            self._control.stop_soon(StopReason.BREAKPOINT, message, get_ident())

    def _on_stop(self) -> None:
        due, self._due = self._due, []
        if stop := self._control.stop:
            stop.breakpoints = stop.breakpoints + due
