"""The files that the user may open: the game's, or this folder's while there is no game."""

import asyncio
import os
from itertools import islice
from pathlib import Path

from ...breakpoints.matching import ends_with, split_path
from ...protocol.messages.sources import SourceFile
from ..commands.breakpoints import live_game
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.game import Game
from ..model.sources import Source, read_text

_MOST_FOLDERS = 2000


async def project_files(debugger: Debugger) -> list[SourceFile]:
    if game := live_game(debugger):
        return await debugger.sources.files(game)
    return await _own_files(debugger)


async def read_source(debugger: Debugger, file: str, game: Game | None = None) -> Source:
    game = game or debugger.current
    if game and game.is_live:
        return await debugger.sources.of_file(game, file)
    if game and (path := debugger.sources.local_copy(game, file)):
        name = game.short_name(file)
    else:
        files = await _own_files(debugger)
        found = next((each for each in files if ends_with(split_path(each.file), split_path(file))), None)
        if not found:
            raise CommandError(f"this folder has no file {file}")
        path, name = Path(found.file), found.name
    if (text := read_text(path)) is None:
        raise CommandError(f"cannot read {path}")
    return Source(str(path.absolute()), name, 0, text, path)


async def _own_files(debugger: Debugger) -> list[SourceFile]:
    files, is_cut = await asyncio.to_thread(_files_under, Path.cwd())
    if is_cut:
        debugger.on_notice(f"only the first {_MOST_FOLDERS:,} folders below this one are searched for files")
    return files


def _files_under(root: Path) -> tuple[list[SourceFile], bool]:
    found, walk = [], os.walk(root)
    for folder, folders, names in islice(walk, _MOST_FOLDERS):
        is_environment = "pyvenv.cfg" in names
        folders[:] = sorted(
            name for name in folders if not name.startswith((".", "__")) and not is_environment
        )
        paths = (Path(folder, name) for name in sorted(names) if name.endswith((".py", ".pyw")))
        found += [SourceFile(str(path), path.relative_to(root).as_posix()) for path in paths]
    return found, any(walk)
