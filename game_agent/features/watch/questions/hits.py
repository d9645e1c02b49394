"""The errand that lists the hits of a breakpoint which was never set."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .....breakpoints.grammar import SpecError, parse_entry, parse_log_message
from .....breakpoints.model import Breakpoint
from .....protocol.errors import LocalError
from .....protocol.messages.base import Reply
from .....protocol.messages.control import StopReason
from .....protocol.messages.questions import MOST_HITS, Listed, ListHits
from ....breakpoints.table import BreakpointTable
from ....control.control import Control
from ....control.errands import Errands
from ....control.stop import Stop
from ....inspection.evaluate import Snippet, shared_names
from ....world.ticks import ticks
from .course import Course
from .effects import EffectError, Effects, State
from .readings import Newest

_CHECKED = "_without_effects"


def list_hits(
    request: ListHits, errands: Errands, control: Control, table: BreakpointTable, state: State
) -> Reply:
    course, hits, problems = Course(errands, request.before), Newest(MOST_HITS), []
    try:
        asked = parse_entry(request.spec).breakpoint
    except SpecError as error:  # the host's Python may be newer than the game's
        raise LocalError(str(error)) from error
    point = replace(asked, log=asked.log or "hit")  # a log point is quicker
    point = _checked(point, Effects(request.spec, state, has_calls=True), course)

    def on_log(text: str, path: str, line: int) -> None:
        hits.add(ticks.count, text if asked.log else f"{os.path.basename(path)}:{line}")

    def on_stop(stop: Stop) -> bool:
        if stop.reason is StopReason.BREAKPOINT and stop.breakpoints:
            problems.append(stop.message)
        return True

    def conclude() -> Listed:
        listed, placed = hits.listed(), table.state_of(point)
        if not listed.ticks and not placed.placements:
            raise LocalError(f"{point.location} is no place in that run: {placed.pending}")
        problem = problems[-1] if problems else placed.problem
        return replace(listed, numbers=b"", problem=problem.replace(point.condition, asked.condition))

    control.passes_over = on_stop
    control.logged.add(on_log)
    table.use([point])
    return course.begin(request, conclude)


def _checked(point: Breakpoint, effects: Effects, course: Course) -> Breakpoint:
    """With a condition that also tries the fields, and ends the errand if any of it changes the game."""
    fields = [part.expression for part in parse_log_message(point.log) if not isinstance(part, str)]
    texts = [point.condition or "True", *fields]
    if not any(Snippet(text).may_have_effects for text in texts):
        return point

    def evaluate(condition: Callable[[], object], *fields: Callable[[], object]) -> bool:
        is_due = bool(condition())
        for field in fields if is_due else ():
            with suppress(Exception):
                field()
        return is_due

    def check(*parts: Callable[[], object]) -> bool:
        try:
            return effects.run_on_a_sample(lambda: evaluate(*parts))
        except EffectError as error:
            course.fail(str(error))

    shared_names[_CHECKED] = check
    return replace(point, condition=f"{_CHECKED}({', '.join(f'lambda: ({text})' for text in texts)})")
