"""Commands that stop the game and set it going."""

from ...protocol.messages.control import DebugResume, DebugStep, DebugStepIn, DebugStepOut, Go, Jump, Until
from ..errors import CommandError
from ..features.past.moves import ready_to_run
from ..model.debugger import Debugger
from ..model.game import Phase
from .table import command, on_or_off, whole_number


async def _go(debugger: Debugger, kind: type[Go], *line: int, libraries: bool = False) -> None:
    if game := await ready_to_run(debugger):
        libraries = libraries or debugger.steps_into_libraries
        await game.go(kind(game.stop_number, game.frame_handle(), libraries, *line))


@command("continue", aliases=("c", "resume"), runs=True, repeats=True)
async def continue_(debugger: Debugger, _: str) -> None:
    """Let the game run. In line mode `continue &` returns at once."""
    if debugger.game.phase is not Phase.RUNNING:
        await _go(debugger, DebugResume)


@command("pause", runs=True, is_urgent=True)
async def pause(debugger: Debugger, _: str) -> str | None:
    """Stop at the game's next line, or show where it is stuck."""
    if debugger.game.phase is Phase.STOPPED:
        return "the game is stopped already"
    debugger.game.pause()
    return None


@command("next", aliases=("n",), runs=True, repeats=True)
async def next_(debugger: Debugger, _: str) -> None:
    """Run to the next statement of this call."""
    await _go(debugger, DebugStep)


@command("step", "[library]", aliases=("s",), runs=True, repeats=True)
async def step(debugger: Debugger, argument: str) -> None:
    """Run to the next statement, entering calls.

    It stays in the game's own code; `step library` enters any code.
    """
    if argument and not "library".startswith(argument):
        raise CommandError("usage: step [library]")
    await _go(debugger, DebugStepIn, libraries=bool(argument))


@command("finish", aliases=("fin", "return"), runs=True, repeats=True)
async def finish(debugger: Debugger, _: str) -> None:
    """Run until this call returns, and show its value."""
    await _go(debugger, DebugStepOut)


@command("until", "LINE", runs=True)
async def until(debugger: Debugger, argument: str) -> None:
    """Run to a line of this file.

    For a line of this function it also stops if the call returns first.
    """
    await _go(debugger, Until, whole_number(argument, "the line"))


@command("jump", "LINE", runs=True)
async def jump(debugger: Debugger, argument: str) -> None:
    """Make a line of this function the next to run, without running any."""
    debugger.game.refuse_in_the_past("`jump`")
    await _go(debugger, Jump, whole_number(argument, "the line"))


@command("wait", "[game]", runs=True, needs_game=False)
async def wait(debugger: Debugger, argument: str) -> None:
    """Wait for the next stop or the game's end.

    `wait game` waits until a game is there: the first, or the next after one has ended.
    """
    if argument not in ("", "game"):
        raise CommandError("usage: wait [game]")
    await debugger.until(lambda: debugger.live_games if argument else debugger.games or debugger.process)


@command("libraries", "on|off", needs_game=False)
async def libraries(debugger: Debugger, argument: str) -> str:
    """Choose whether every step enters library code."""
    debugger.steps_into_libraries = on_or_off(argument)
    return f"steps {'enter' if debugger.steps_into_libraries else 'skip'} library code"
