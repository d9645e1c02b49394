"""What the screen says before there is any source to show."""

import sys
from pathlib import Path

from ..model.debugger import Debugger
from .lines import Line, note, wrap

_LIKELY_SCRIPTS = ("main.py", "game.py")


def welcome(debugger: Debugger, width: int) -> list[Line]:
    if debugger.is_launching:
        return note("Starting the game…", width)
    if debugger.live_games:
        return note("Ctrl-O opens a file. F6 pauses the game, and shows where it is.", width)
    if debugger.process:
        return note("The game has ended. Shift-F5, or the command restart, runs it again.", width)
    address, port = debugger.server.address, debugger.server.port
    script = next((name for name in _LIKELY_SCRIPTS if Path(name).is_file()), "game.py")
    host = "localhost" if address in ("127.0.0.1", "0.0.0.0") else address
    start, flags = f"python -m hitstop.game_agent {script}", f"+debuggerhostname {host} +debuggerport {port}"
    command = [f"{start} {flags}"]
    if len(command[0]) + 4 > width:
        command = [f"{start} {'^' if sys.platform == 'win32' else chr(92)}", f"  {flags}"]
    advice = [
        f"Or let Hitstop start it: hitstop run {script}",
        "Ctrl-O opens a file, to set breakpoints now.",
    ]
    if host != "localhost" or address == "0.0.0.0":
        advice.append("On another machine, give this one's address, and set HITSTOP_KEY from `hitstop key`.")
    lines: list[Line] = [
        [],
        [("bold", "  Waiting for a game."), ("", " Start yours in another terminal:")],
        [],
        *([("class:accent", f"    {part}")] for part in command),
        [],
        *([("class:dim", f"  {text}")] for text in advice),
    ]
    return [row for line in lines for row in wrap(line, width, 2)]
