"""Whether the user can go back in time, and the line that tells a newcomer so."""

from ..features.recordings import Tape
from ..model.debugger import Debugger
from ..model.events import Event, Exited, Stopped
from ..model.game import Game

_WAY_BACK = "to go back in time: F7 a step, F3 a tick, `why EXPR` to a value's cause"


def has_past(game: Game | None) -> bool:
    """As far as the host knows without asking."""
    if not game or game.is_past:
        return bool(game and game.is_live)
    tape = game.state(Tape)
    return not tape.why_not and (game.is_live or game.is_local or bool(tape.file))


def advice_after(debugger: Debugger, event: Event) -> str:
    """For a crash, or the game's end."""
    if not isinstance(event, Stopped | Exited) or not (game := event.game) or game is not debugger.current:
        return ""
    if isinstance(event, Stopped):
        is_end = bool(event.error and event.error.uncaught)
    else:
        is_end = event.code is not None or event.is_abrupt  # else the host has ended it
    return _WAY_BACK if is_end and not game.is_past and has_past(game) else ""
