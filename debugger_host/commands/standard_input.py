"""Commands for a game that reads its console."""

from ..backends.standard_input import StandardInput
from ..errors import CommandError
from ..model.debugger import Debugger
from .table import command


@command("input", "[TEXT]", needs_game=False, is_urgent=True)
async def input_(debugger: Debugger, argument: str) -> None:
    """Give the game a line on its standard input."""
    _input_of(debugger).give(argument)


@command("eof", needs_game=False, is_urgent=True)
async def eof(debugger: Debugger, _: str) -> None:
    """End the game's standard input, as Ctrl-D does in a terminal."""
    _input_of(debugger).close()


def _input_of(debugger: Debugger) -> StandardInput:
    process = debugger.process
    if debugger.current and debugger.current.is_past:
        raise CommandError("a replay reads what was recorded; only a live game takes input")
    if not (process and process.input):
        raise CommandError("this game reads the terminal that it was started in; type there")
    if process.ended.done():
        raise CommandError("the game has ended")
    return process.input
