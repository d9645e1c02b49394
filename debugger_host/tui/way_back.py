"""The line that tells a newcomer how to go back in time."""

from ..features.recordings import has_past
from ..model.debugger import Debugger
from ..model.events import Event, Exited, Stopped

_WAY_BACK = "to go back in time: F7 a step, F3 a tick, `why EXPR` to a value's cause"


def advice_after(debugger: Debugger, event: Event) -> str:
    """For a crash, or the game's end."""
    if not isinstance(event, Stopped | Exited) or not (game := event.game) or game is not debugger.current:
        return ""
    if isinstance(event, Stopped):
        is_end = bool(event.error and event.error.uncaught)
    else:
        is_end = event.code is not None or event.is_abrupt  # else the host has ended it
    return _WAY_BACK if is_end and not game.is_past and has_past(game) else ""
