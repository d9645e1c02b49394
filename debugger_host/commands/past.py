"""Commands that go back in time. Each works from a stop, in a running game, and after the game's end."""

from ..features.past import moves
from ..model.debugger import Debugger
from ..model.events import Noticed
from .table import command, whole_number


class _Told:
    of_hits = False


@command("goto", "TICK|end", runs=True)
async def goto(debugger: Debugger, argument: str) -> None:
    """Go to where `tick` would have stopped with this number, passing over breakpoints."""
    tick = None if argument == "end" else whole_number(argument, "the tick", least=0)
    await moves.go_to(debugger, tick)


@command("present", runs=True)
async def present(debugger: Debugger, _: str) -> None:
    """Leave the past, for the live game as it was left."""
    moves.return_to_live_game(debugger)


@command("reverse-next", aliases=("rn",), runs=True, repeats=True)
async def reverse_next(debugger: Debugger, _: str) -> None:
    """Go back to the statement before, in this call. After `next`, go back to where that began."""
    await moves.reverse_next(debugger)


@command("reverse-step", aliases=("rs",), runs=True, repeats=True)
async def reverse_step(debugger: Debugger, _: str) -> None:
    """Go back to the statement that ran last, in whichever call."""
    await moves.reverse_step(debugger)


@command("reverse-finish", aliases=("rf",), runs=True, repeats=True)
async def reverse_finish(debugger: Debugger, _: str) -> None:
    """Go back to the statement that made this call."""
    await moves.reverse_finish(debugger)


@command("reverse-continue", aliases=("rc",), runs=True, repeats=True)
async def reverse_continue(debugger: Debugger, _: str) -> None:
    """Go back to the last place at which a breakpoint, a watch or `catch` would have stopped the game."""
    told = debugger.state(_Told)
    if not told.of_hits and any(each.hits for each in debugger.breakpoints.active):
        told.of_hits = True
        debugger.emit(Noticed("going back, a breakpoint stops at every hit, whatever its `hits`"))
    await moves.reverse_continue(debugger)
