"""Interrupts a condition or a log point's field that does not end.

Unlike a `Cancellable`, the game's thread reads no clock and takes no lock. The link's thread looks now and
then at what each thread is evaluating, and after a detach the watchdog does.
"""

import operator
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import dropwhile
from threading import get_ident

from ..inspection.interrupts import NAP_SECONDS, interrupt, watchdog
from ..runtime import forks
from ..runtime.glimpses import Glimpse, glimpses, is_still_there
from ..runtime.hooks import Hooks
from ..runtime.outbox import Outbox
from ..runtime.patcher import Patcher
from ..runtime.threads import in_agent, is_agent_frame, stack_of, uncollected
from ..tracing.entries import TRIGGER_LINES, current_operation
from .hits import Site, TookTooLong, evaluations, within_time
from .table import BreakpointTable

_LOOK_SECONDS = 0.2
_MOST_LOOKS = 6  # which span a second
_LOOKS_TO_BE_STUCK = 2 * _MOST_LOOKS + 2  # so two interrupts have had their time
# Python delivers an interrupt at these. After any other, it might do so only once the trigger is over.
_INTERRUPTIBLE = ("CALL", "PRECALL", "RESUME", "JUMP_BACKWARD", "POP_JUMP_BACKWARD")


class _Starts:
    """Stands in for a site's true `live`, to tell one long run of its trigger from many short ones."""

    def __init__(self) -> None:
        self.threads: set[int] = set()

    def __bool__(self) -> bool:
        self.threads.add(get_ident())
        return True


class TimeLimit:
    def __init__(
        self, hooks: Hooks, outbox: Outbox, table: BreakpointTable, is_stopped: Callable[[], object]
    ) -> None:
        self._outbox, self._table, self._is_stopped = outbox, table, is_stopped
        self._may_be_in_trigger = False
        self._waited = 0.0
        # By thread: what it is in, how often we saw it there, and at which look an interrupt is due.
        self._looks: dict[int, tuple[object, int, int]] = {}
        self._starts = _Starts()
        self._marked: list[Site] = []
        hooks.poll.add(self._poll)
        hooks.detached.add(self._see_out)
        Patcher(until=hooks.detached).listen(forks.repair, evaluations.clear)

    def _poll(self, elapsed: float) -> None:
        self._waited += elapsed
        self._may_be_in_trigger |= self._table.has_conditions  # a trigger runs on after its `delete`
        if self._waited >= _LOOK_SECONDS and not self._is_stopped():  # a stop holds other threads anywhere
            self._waited = 0.0
            if evaluations or self._may_be_in_trigger or self._looks:
                self._may_be_in_trigger = self._look()

    def _see_out(self) -> None:
        """The polls end here, and an evaluation that is under way may not."""

        def look_on() -> bool:
            self._poll(NAP_SECONDS)
            return bool(self._waited or self._looks)

        self._is_stopped, self._may_be_in_trigger = lambda: False, True
        if evaluations or any(map(_trigger_below, glimpses().values())):
            with suppress(RuntimeError):  # Python is shutting down
                watchdog.add(look_on)

    def _look(self) -> bool:
        """True if any thread is evaluating."""
        before, self._looks = self._looks, {}
        started = self._starts.threads
        self._unmark()
        for ident, top in glimpses().items():
            trigger = _trigger_below(top)
            place: object
            if token := evaluations.get(ident):
                place, is_new = token, False
            elif trigger:
                place, is_new = (id(trigger.f_code), trigger.f_lineno), ident in started
                self._mark(trigger)
            else:
                continue
            last_place, looks, due = before.get(ident, (None, 0, 0))
            looks = looks + 1 if place == last_place and not is_new else 1
            due = _MOST_LOOKS if looks == 1 else due
            if looks >= due and (is_there := _test_of_place(ident, token, top, trigger)):
                uncollected(interrupt, ident, TookTooLong, is_there)
                due = looks + _MOST_LOOKS
            if looks == _LOOKS_TO_BE_STUCK:
                self._say_stuck(_caller_of_evaluation(top) if token else trigger)
            self._looks[ident] = place, looks, due
        return bool(self._looks)

    def _say_stuck(self, frame: Glimpse | None) -> None:
        if frame:
            line = f"{os.path.basename(frame.f_code.co_filename)}:{(frame.f_lineno or 0) % TRIGGER_LINES}"
            self._outbox.notify(
                f"a condition or log field at {line} is in a call that cannot be interrupted, and its "
                "thread waits for it; `pause` shows where, and `restart` or `quit` ends a launched game"
            )

    def _mark(self, trigger: Glimpse) -> None:
        line = trigger.f_lineno
        for site in trigger.f_code.co_consts:
            if type(site) is Site and site.target.line + TRIGGER_LINES == line:
                self._marked.append(site)
                if site.live is True:
                    site.live = self._starts

    def _unmark(self) -> None:
        for site in self._marked:
            if site.live is self._starts:
                site.live = True
        self._marked, self._starts = [], _Starts()


def _trigger_below(top: Glimpse) -> Glimpse | None:
    """The outermost frame that is running a trigger. A loop's jump may have its line, but not its `try`."""
    stack = stack_of(top)
    for depth in reversed(range(len(stack))):
        if (stack[depth].f_lineno or 0) >= TRIGGER_LINES:
            operation = current_operation(stack[depth])
            # Before 3.13 it is a jump that calls a value's `__bool__`.
            tests_truth = "_IF_" in operation and depth and not is_agent_frame(stack[depth - 1])
            if "JUMP" not in operation or tests_truth:
                return stack[depth]
    return None


def _caller_of_evaluation(top: Glimpse) -> Glimpse | None:
    below = dropwhile(lambda frame: frame.f_code is not within_time.__code__, stack_of(top))
    return next((frame for frame in below if not is_agent_frame(frame)), None)


def _test_of_place(ident: int, token: object, top: Glimpse, trigger: Glimpse | None) -> Iterator[bool] | None:
    """Whether the thread is still where an interrupt will be caught. None if this is no moment for one."""
    if token:
        return map(operator.is_, map(evaluations.get, [ident]), [token])
    assert trigger
    if ident in in_agent:
        return None
    if is_agent_frame(top) and ".world." not in str(top.f_globals["__name__"]):  # there it only waits
        return None
    if not current_operation(top).startswith(_INTERRUPTIBLE):
        return None
    return is_still_there(trigger)
