"""Commands that keep a run, and move about in a replay."""

from pathlib import Path

from ...protocol.errors import LocalError
from ..backends.recording_files import Contents
from ..errors import CommandError
from ..features.recordings import Tape, measure, save
from ..features.replays import go_to, replay_of
from ..model.debugger import Debugger
from ..model.events import Json, Result
from ..text import counted, safe_line, shortened
from .table import command, whole_number

_MOST_KINDS, _LONGEST_KIND = 40, 200


@command("record")
async def record(debugger: Debugger, _: str) -> Result:
    """Tell whether this run is recorded, and how much of it."""
    game = debugger.current or debugger.game
    if game.is_past:
        return Result(replay_of(game).describe(), {"recorded": False, "past": True})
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
    game = debugger.current or debugger.game
    if game.is_past:
        raise CommandError(f"a replay is not recorded again; its recording is {replay_of(game).name}")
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


@command("goto", "TICK|end", runs=True)
async def goto(debugger: Debugger, argument: str) -> None:
    """In a replay, stop where `tick` would have stopped with this number, passing over breakpoints."""
    game = debugger.current or debugger.game
    replay_of(game)
    tick = None if argument == "end" else 0 if argument == "0" else whole_number(argument, "the tick")
    await go_to(debugger, game, tick)


def _holds(contents: Contents) -> list[str]:
    noted = (each for each in contents.notes.get("holds", ()) if type(each) is str)
    kinds = ["the game's source and arguments", *dict.fromkeys(noted)]
    return [shortened(safe_line(each), _LONGEST_KIND) for each in kinds[:_MOST_KINDS]]


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{max(size >> 10, 1)} kB"
