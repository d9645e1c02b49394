"""Where the current game stands in time, for an editor's own views, and the event that says to ask again."""

import asyncio
from dataclasses import dataclass, field

from ..features.recordings import has_past
from ..features.rewind import studied_tick
from ..features.timeline import last_tick
from ..model.events import Changed, Event, Exited, Joined, Running, Searching, Stopped
from ..model.topics import Topic
from ..text import safe_line
from .arguments import Arguments
from .framing import Json
from .session import Session, request

_PACE_SECONDS = 0.2  # of the news from a running game
_NO_GAME: Json = {
    "phase": "none",
    "tick": 0,
    "lastTick": 0,
    "isPast": False,
    "hasPast": False,
    "hasPresent": False,
    "message": "",
}


@dataclass
class _Overview:
    standing: Json = field(default_factory=lambda: _NO_GAME)
    moment: int = 0
    progress: str = ""
    is_awaited: bool = False  # each request earns one event, so a slow editor is never flooded
    timer: asyncio.TimerHandle | None = None


@request("hitstop/state")
async def state(session: Session, _: Arguments) -> Json:
    overview, search = session.state(_Overview), session.model.search if session.model else ""
    overview.is_awaited = True
    if not search:  # no face shows the stops on a trip's way
        overview.standing = _standing(session)
    return overview.standing | {"moment": overview.moment, "search": search and (overview.progress or search)}


def _standing(session: Session) -> Json:
    if not (session.model and (game := session.model.current)):
        return _NO_GAME
    return {
        "phase": game.phase.name.lower(),
        "tick": studied_tick(game),
        "lastTick": last_tick(session.model, game),
        "isPast": game.is_past,
        "hasPast": has_past(game),
        "hasPresent": bool(game.origin and game.origin.callstack),
        "message": safe_line(game.callstack.message) if game.callstack else "",
    }


def progress_of(event: Searching) -> str:
    """An editor has a button where a terminal has Ctrl-C."""
    return safe_line(event.text.partition("; Ctrl-C")[0])


def on_event(session: Session, event: Event) -> None:
    overview = session.state(_Overview)
    match event:
        case Searching():
            overview.progress = progress_of(event)
            overview.moment += not event.text
            _tell(session)
        case Stopped() | Running() | Joined() | Exited() | Changed(Topic.GAMES | Topic.VALUES):
            overview.moment += 1
            _tell(session)
        case Changed(Topic.TICKS | Topic.TICK_SETTINGS) if overview.is_awaited and not overview.timer:
            overview.timer = asyncio.get_running_loop().call_later(_PACE_SECONDS, _tell, session)


def _tell(session: Session) -> None:
    overview = session.state(_Overview)
    if overview.timer:
        overview.timer.cancel()
        overview.timer = None
    if overview.is_awaited:
        overview.is_awaited = False
        session.event("hitstop/changed", at_once=True)
