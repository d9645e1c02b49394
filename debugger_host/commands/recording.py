"""Commands that keep a run."""

from pathlib import Path

from ...protocol.errors import LocalError
from ..backends.launch import Playable
from ..backends.recording_files import Contents
from ..errors import CommandError
from ..features.recordings import Tape, measure, save
from ..model.debugger import Debugger
from ..model.events import Json, Result
from ..model.game import Game
from ..text import counted, safe_line, shortened
from .table import command

_MOST_KINDS, _LONGEST_KIND = 40, 200


@command("record")
async def record(debugger: Debugger, _: str) -> Result:
    """Tell whether this run is recorded, and how much of it."""
    game = debugger.game_or_ended.run
    if file := _file_of(game):
        return Result(file.describe(), {"recorded": False, "past": True})
    tape = await Tape.of(game)
    if tape.why_not or not tape.state:
        return Result(f"this run is not recorded: {tape.why_not}", {"recorded": False, "why": tape.why_not})
    plain: Json = {"recorded": True, "file": tape.kept_at or None, "why": tape.state.why}
    rows = ["this run is recorded"]
    if game.is_live and not game.is_silent:
        size = await measure(game)
        plain |= {"ticks": size.ticks, "bytes": size.size}
        rows[0] += f": {counted(size.ticks, 'tick')} in {_size(size.size)}"
    if tape.state.why:
        rows.append(safe_line(f"the recording has ended {tape.state.why}"))
    if tape.kept_at:
        rows.append(f"it is kept in {tape.kept_at}")
    elif game.is_live or tape.file:
        rows.append("it goes when the host ends, unless `record save FILE` keeps it")
    else:
        rows.append("the recording has gone with the game")
    return Result("\n".join(rows), plain)


@command("record save", "FILE")
async def record_save(debugger: Debugger, argument: str) -> Result:
    """Keep the run so far, for `hitstop replay` and `hitstop test`.

    The game may be running, stopped or ended. The file holds what the game has read, so mind who gets it.
    """
    game = debugger.game_or_ended.run
    if file := _file_of(game):
        raise CommandError(f"a replay is not recorded again; its recording is {file.name}")
    try:
        path = Path(argument.strip("\"'")).expanduser()
        contents = await save(game, path)
    except (LocalError, RuntimeError) as error:
        raise CommandError(str(error)) from error
    holds = _holds(contents)
    rows = [f"saved {counted(contents.ticks, 'tick')} in {path} ({_size(contents.size)})"]
    rows.append(f"it holds {'; '.join(holds)}")
    if not contents.is_own:
        rows.append("it comes from a game that may not be yours, so playing it needs --trust")
    plain = {"file": str(path.absolute()), "ticks": contents.ticks, "bytes": contents.size, "holds": holds}
    return Result("\n".join(rows), plain)


def _file_of(game: Game) -> Playable | None:
    """Under `hitstop replay`."""
    return game.backend.process.plan.replay if game.backend.process else None


def _holds(contents: Contents) -> list[str]:
    noted = (each for each in contents.notes.get("holds", ()) if type(each) is str)
    kinds = ["the game's source and arguments", *dict.fromkeys(noted)]
    return [shortened(safe_line(each), _LONGEST_KIND) for each in kinds[:_MOST_KINDS]]


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{max(size >> 10, 1)} kB"
