"""Tells the user's readings in a replay from others that the recorded game never made."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from types import FrameType
from typing import Any

from ...inspection.evaluate import Snippet
from ...runtime import faults
from ...world import gate as gate_module
from ...world.callers import Caller
from ...world.gate import gate
from ...world.looks import NotRecorded, refusals
from ...world.source import Call

# These only pass a reading on.
_GO_BETWEENS = (f"{gate_module.__package__}.", __name__, f"{__package__}.playing")


def is_for_the_user() -> bool:
    """The collector, a library's import and the agent's own work have to go on, so they get spares."""
    lane = gate.lanes.get(get_ident())
    if not lane or lane.takes_spares:
        return False
    frame: FrameType | None = sys._getframe()
    while frame and _passes_on(frame):
        frame = frame.f_back
    return gate.callers.behind_onlooker(frame) is Caller.GAME


def _passes_on(frame: FrameType) -> bool:
    name = str(frame.f_globals.get("__name__"))
    return name.startswith(_GO_BETWEENS) or (name == faults.__name__ and frame.f_code.co_name == "call")


@contextmanager
def with_spares() -> Iterator[None]:
    """For what the user did to the live game at a place where its readings were not recorded."""
    lane = gate.lanes[get_ident()]
    before, lane.takes_spares = lane.takes_spares, True
    try:
        yield
    finally:
        lane.takes_spares = before


def keep_refusals() -> None:
    """An expression whose code has caught a refusal would go on to a value that the live game never had."""
    for name in ("run", "execute"):
        gate.patcher.replace(Snippet, name, _unless_refused(getattr(Snippet, name)))


def _unless_refused(evaluate: Call) -> Call:
    def call(*args: Any, **kwargs: Any) -> Any:
        refusals.pop(get_ident(), None)
        try:
            value = evaluate(*args, **kwargs)
        except Exception:
            if get_ident() not in refusals:
                raise
        if message := refusals.pop(get_ident(), None):
            raise NotRecorded(message)
        return value

    return call
