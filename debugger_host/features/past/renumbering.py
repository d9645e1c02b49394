"""A reload moves breakpoints to the new text's lines, while the past before it has the old text."""

from contextlib import suppress
from dataclasses import replace

from ....breakpoints.model import Breakpoint
from ....breakpoints.renumbering import Renumbering, moves_since
from ....protocol.messages.live import checksum
from ....protocol.messages.past import Renumber
from ...backends.spawner import HiddenAgent
from ...errors import CommandError
from ...model.debugger import Debugger
from ..reload import Reloads


async def tell_reloads(replay: HiddenAgent, reloads: list[Renumbering]) -> None:
    """Before it gets a breakpoint."""
    if reloads:
        (await replay.backend()).send(Renumber(reloads))


async def as_in_present(debugger: Debugger, point: Breakpoint) -> Breakpoint:
    """In the past, the user means a line of the text that is shown there."""
    game, line = debugger.current, point.line
    if line and game and game.is_past and (reloads := game.run.state(Reloads).done):
        with suppress(CommandError):  # that file is yet to be loaded
            source = await debugger.sources.of_file(game, point.source)
            for lines in moves_since(reloads, source.file, checksum(source.text)):
                line = lines[line - 1] if line <= len(lines) else line
    return replace(point, line=line)
