"""Commands about the games as a whole, and about the host itself."""

import asyncio
import re

from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Result
from ..text import safe_line
from .table import COMMANDS, Takes, command, find, whole_number


@command("games", needs_game=False)
async def games(debugger: Debugger, _: str) -> Result:
    """List the games that have joined."""
    rows, plain = [], []
    for game in debugger.games:
        state = "silent" if game.is_silent else game.phase.value
        mark = ">" if game.shown is debugger.current else " "
        rows.append(safe_line(f"{mark} {game.number} {game.info.name} (pid {game.info.pid}): {state}"))
        plain.append({"number": game.number, "name": game.info.name, "pid": game.info.pid, "state": state})
    return Result("\n".join(rows) or "no game has joined yet", {"games": plain})


@command("game", "N")
async def game_(debugger: Debugger, argument: str) -> str:
    """Choose the game that commands go to."""
    number = whole_number(argument, "the game")
    for game in debugger.games:
        if game.number == number:
            debugger.choose(game)
            return safe_line(f"game {number}: {game.info.name}, {game.phase.value}")
    raise CommandError(f"there is no game {number}; `games` lists them")


@command("restart", needs_game=False)
async def restart(debugger: Debugger, _: str) -> None:
    """Run the game again, with the same breakpoints."""
    await debugger.restart()


@command("detach")
async def detach(debugger: Debugger, _: str) -> str:
    """Take the debugger out of the game for good, and let the game run on."""
    game = debugger.game
    if game.is_past:
        way_out = "`present` leads to the live game" if game.origin else "`quit` ends it"
        raise CommandError(f"a replay does not run without its host; {way_out}")
    await debugger.detach(game)
    return safe_line(f"detached from {game.info.name}")


@command("quit", aliases=("q", "exit"), runs=True, needs_game=False, is_urgent=True)
async def quit_(debugger: Debugger, _: str) -> None:
    """Leave. A game that the host started ends; any other runs on, and joins the next host."""
    debugger.has_quit.set()


@command("sleep", "SECONDS", needs_game=False)
async def sleep(debugger: Debugger, argument: str) -> None:
    """Wait, as a script may between commands."""
    if not re.fullmatch(r"[0-9]{0,9}\.?[0-9]+|[0-9]{1,9}\.", argument):
        raise CommandError(f"the time must be a number of seconds, not {argument!r}")
    await asyncio.sleep(float(argument))


@command("help", "[COMMAND]", aliases=("h", "?"), takes=Takes.COMMAND, needs_game=False)
async def help_(debugger: Debugger, argument: str) -> str:
    """List the commands, or explain one."""
    if argument:
        found = find(argument)
        also = f"  (also {', '.join(found.aliases)})" if found.aliases else ""
        return f"{found.usage}{also}\n{found.help}"
    commands = sorted({each.name: each for each in COMMANDS.values()}.values(), key=lambda each: each.name)
    return "\n".join(f"{each.usage:<24} {each.summary}" for each in commands)
