"""The errand that lists the hits of a breakpoint which was never set."""

import os
from dataclasses import replace

from .....breakpoints.grammar import SpecError, parse_entry
from .....protocol.errors import LocalError
from .....protocol.messages.base import Reply
from .....protocol.messages.control import StopReason
from .....protocol.messages.questions import MOST_HITS, Listed, ListHits
from ....breakpoints.table import BreakpointTable
from ....control.control import Control
from ....control.errands import Errands
from ....control.stop import Stop
from ....world.ticks import ticks
from .course import Course
from .readings import Newest


def list_hits(request: ListHits, errands: Errands, control: Control, table: BreakpointTable) -> Reply:
    hits, problems = Newest(MOST_HITS), []
    try:
        asked = parse_entry(request.spec).breakpoint
    except SpecError as error:  # the host's Python may be newer than the game's
        raise LocalError(str(error)) from error
    point = replace(asked, log=asked.log or "hit")  # a log point is quicker

    def on_log(text: str, path: str, line: int) -> None:
        hits.add(ticks.count, text if asked.log else f"{os.path.basename(path)}:{line}")

    def on_stop(stop: Stop) -> bool:
        if stop.reason is StopReason.BREAKPOINT and stop.breakpoints:
            problems.append(stop.message)
        return True

    def conclude() -> Listed:
        listed, state = hits.listed(), table.state_of(point)
        if not listed.ticks and not state.placements:
            raise LocalError(f"{point.location} is no place in that run: {state.pending}")
        return replace(listed, numbers=b"", problem=problems[-1] if problems else state.problem)

    control.passes_over = on_stop
    control.logged.add(on_log)
    table.use([point])
    return Course(errands, request.before).begin(request, conclude)
