"""A game's files as the editor's sources: its own file where it has one, and else a reference to the text."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field

from ...breakpoints.matching import split_path
from ...protocol.messages.control import Frame
from ..errors import CommandError
from ..model.game import Game
from ..text import safe_line
from .arguments import Arguments
from .framing import Json
from .references import Numbering
from .session import Session, request


class _References(Numbering[tuple[Game, str, int]]):
    missing = "there is no sourceReference {}"


@dataclass
class _Files:
    # The editor's path for each file of the game's; empty where the editor has none.
    paths: dict[str, str] = field(default_factory=dict)
    stamps: dict[int, float] = field(default_factory=dict)  # of the file when it was compared, by script
    edited: set[str] = field(default_factory=set)  # since the recording that is being replayed


def learn_path(game: Game, file: str, path: str) -> None:
    """A breakpoint that has landed shows which of the editor's files a game's file is."""
    game.state(_Files).paths[file] = path


def editor_path(session: Session, game: Game, file: str) -> str:
    paths = game.state(_Files).paths
    if file not in paths:
        is_here = game.is_local and os.path.isfile(file)
        paths[file] = file if is_here else str(session.debugger.sources.local_copy(game, file) or "")
    return paths[file]


def describe_source(session: Session, game: Game, file: str, script: int = 0) -> Json:
    name = safe_line("".join(split_path(file)[-1:]) or file)
    if file not in game.state(_Files).edited and (path := editor_path(session, game, file)):
        return {"name": name, "path": path}
    number = session.state(_References).number((game, file, script))
    return {"name": name, "sourceReference": number, "origin": "as the game runs it"}


async def prefer_recorded_text(session: Session, game: Game, frame: Frame) -> None:
    with suppress(CommandError):
        if (await session.debugger.sources.of_script(game, frame.script)).differs_from_disk():
            game.state(_Files).edited.add(frame.file)


def file_of(session: Session, source: Arguments) -> str:
    """A name for the source that a game can match."""
    if number := source.number("sourceReference", 0):
        return session.state(_References)[number][1]
    if re.search("[\0\ud800-\udfff]", path := source.text("path")):
        raise CommandError(f"{path!r} is no path")
    return path


async def warn_if_edited(session: Session, game: Game, frame: Frame) -> None:
    stamps, path = game.state(_Files).stamps, editor_path(session, game, frame.file)
    with suppress(OSError, CommandError):
        if stamps.get(frame.script) != (stamp := os.path.getmtime(path)):
            stamps[frame.script] = stamp
            source = await session.debugger.sources.of_script(game, frame.script)
            if source.is_unchecked:
                session.output("console", f"the game has no source, so {path} may not be what it runs\n")
            elif game.is_past and source.differs_from_disk():
                session.output(
                    "console", f"{path} has changed since the run, so its recorded text is shown\n"
                )
            elif source.differs_from_disk():
                text = f"{path} is not the text that this call runs, so lines may be off; see /list, /reload"
                session.output("console", text + "\n")


@request("source")
async def source(session: Session, arguments: Arguments) -> Json:
    sources, given = session.debugger.sources, arguments.part("source")
    if number := given.number("sourceReference", 0) or arguments.number("sourceReference", 0):
        game, file, script = session.state(_References)[number]
    else:
        game, file, script = session.game, given.text("path"), 0
    found = await (sources.of_script(game, script) if script else sources.of_file(game, file))
    if script and found.file != file:  # a replay has started again, and numbers its scripts afresh
        found = await sources.of_file(game, file)
    return {"content": found.text, "mimeType": "text/x-python"}
