"""The end of a session. It comes with the game's, unless the user is to look at that game's past first."""

import signal
from dataclasses import dataclass

from ..commands import parse
from ..errors import CommandError
from ..features.errors import ErrorStops
from ..features.recordings import Tape
from ..model.events import Exited
from .configuration import Settings
from .session import Session

_CRASHES = [128 + it for it in signal.Signals if it.name[3:] in ("SEGV", "BUS", "FPE", "ILL", "ABRT")]
_LEAST_WINDOWS_STATUS = 0xC0000000


@dataclass
class Ending:
    has_terminated: bool = False
    is_put_off: bool = False  # the game has ended, and its past is shown
    untold_code: int | None = None  # some editors end the session at `exited`


def on_last_exit(session: Session, end: Exited, code: int | None) -> None:
    ending = session.state(Ending)
    ending.untold_code = code
    if session.live_games:  # the user is in its past already
        ending.is_put_off = True
    elif end.game is session.debugger.current and _stops_at(session, end):
        ending.is_put_off = True
        session.debugger.spawn(_stop_at_end(session))
    else:
        terminate(session)


def on_launch(session: Session) -> None:
    """Of `restart` or `retry`."""
    ending = session.state(Ending)
    ending.is_put_off, ending.untold_code = False, None


def on_games_changed(session: Session) -> None:
    debugger = session.debugger
    if session.state(Ending).is_put_off and not (debugger.live_games or debugger.search):
        terminate(session)


def terminate(session: Session) -> None:
    ending = session.state(Ending)
    if not ending.has_terminated:
        if ending.untold_code is not None:
            session.event("exited", exitCode=ending.untold_code)
        ending.has_terminated, ending.is_put_off, ending.untold_code = True, False, None
        session.event("terminated")


def _stops_at(session: Session, end: Exited) -> bool:
    if not end.game or end.game.is_past or session.has_left_games:
        return False
    if (is_wanted := session.state(Settings).stop_at_end) is not None:
        return is_wanted
    has_crashed = end.code in _CRASHES or (end.code or 0) >= _LEAST_WINDOWS_STATUS
    is_recorded = not end.game.state(Tape).why_not
    return end.is_abrupt and has_crashed and is_recorded and session.debugger.state(ErrorStops).uncaught


async def _stop_at_end(session: Session) -> None:
    session.output("console", "the game has ended; going to the end of its recording\n")
    try:
        await session.runner.run(parse("goto end"))
    except CommandError as error:
        session.output("stderr", f"{error}\n")
    finally:
        on_games_changed(session)
