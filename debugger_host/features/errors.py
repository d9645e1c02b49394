"""Which exceptions stop a game."""

from dataclasses import dataclass, field

from ...protocol.messages.logs import SetErrorStops
from ..model.debugger import Debugger
from ..model.events import Event, Joined


@dataclass
class ErrorStops:
    raised: list[str] = field(default_factory=list)
    uncaught: bool = True


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        if isinstance(event, Joined):
            stops = debugger.state(ErrorStops)
            event.game.send(SetErrorStops(stops.raised, stops.uncaught))

    debugger.subscribe(on_event)


def set_error_stops(debugger: Debugger, raised: list[str], uncaught: bool) -> None:
    """For present and future games. `raised` holds names of types; "BaseException" stands for all."""
    stops = debugger.state(ErrorStops)
    stops.raised, stops.uncaught = list(raised), uncaught
    for game in debugger.served_games:
        game.send(SetErrorStops(stops.raised, uncaught))
