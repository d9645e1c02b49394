"""Commands about exceptions and checks."""

from ...protocol.messages.logs import MuteCheck, UnmuteChecks
from ..errors import CommandError
from ..features.errors import ErrorStops, set_error_stops
from ..model.debugger import Debugger
from ..model.events import Result
from .table import command

_UNCAUGHT = "uncaught"


@command("catch", "[TYPE]", needs_game=False)
async def catch(debugger: Debugger, argument: str) -> Result:
    """Stop where the game's code raises this exception, even if it is handled.

    Subclasses count, and `catch *` takes every error. With no type it lists what stops the game.
    """
    return _choose(debugger, [*_chosen(debugger), *_names(argument)])


@command("uncatch", "[TYPE]", needs_game=False)
async def uncatch(debugger: Debugger, argument: str) -> Result:
    """Undo one `catch`, or all of them.

    `uncatch uncaught` lets an uncaught exception pass with no stop, until `catch uncaught`.
    """
    chosen, names = _chosen(debugger), _names(argument) or debugger.state(ErrorStops).raised
    for name in names:
        if name not in chosen:
            raise CommandError(f"{name} is not being caught; `catch` lists what is")
    return _choose(debugger, [name for name in chosen if name not in names])


def _names(argument: str) -> list[str]:
    names = ["BaseException" if word in ("*", "all") else word for word in argument.replace(",", " ").split()]
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            raise CommandError(f"{name!r} is not the name of a type, such as KeyError or pygame.error")
    return names


def _chosen(debugger: Debugger) -> list[str]:
    stops = debugger.state(ErrorStops)
    return [*stops.raised, *[_UNCAUGHT] * stops.uncaught]


def _choose(debugger: Debugger, names: list[str]) -> Result:
    raised, uncaught = [name for name in dict.fromkeys(names) if name != _UNCAUGHT], _UNCAUGHT in names
    set_error_stops(debugger, raised, uncaught)
    parts = [*(f"each {name}" for name in raised), *["uncaught exceptions"] * uncaught]
    text = f"the game stops on {', '.join(parts) or 'no exception'}"
    if raised and any(game.info.engine == "settrace" for game in debugger.live_games):
        text += "; with settrace that traces every call, so the game runs slower"
    return Result(text, {"raised": raised, "uncaught": uncaught})


@command("mute")
async def mute(debugger: Debugger, _: str) -> str:
    """Ignore the check that has just failed, for the rest of this run."""
    game = debugger.game
    await game.tell(MuteCheck(game.stop_number))
    return "this check is muted; `unmute` brings it back"


@command("unmute")
async def unmute(debugger: Debugger, _: str) -> str:
    """Bring back every muted check."""
    await debugger.game.tell(UnmuteChecks())
    return "no check is muted"
