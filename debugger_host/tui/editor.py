"""Hands the terminal to the user's editor."""

import asyncio
import os
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from prompt_toolkit.application import in_terminal

from ..errors import CommandError

_GO_TO = {"code", "code-insiders", "codium", "cursor"}
_COLON = {"subl", "zed", "hx", "helix"}
_OPTION = {"pycharm", "charm", "idea", "kate"}


def editor_command(path: Path, line: int) -> list[str]:
    setting = os.environ.get("EDITOR") or os.environ.get("VISUAL")
    setting = setting or ("notepad" if sys.platform == "win32" else "vi")
    try:
        program, *options = (word.strip('"') for word in shlex.split(setting, posix=sys.platform != "win32"))
    except ValueError as error:
        raise CommandError(f"cannot read $EDITOR, which is {setting!r}") from error
    name, file = Path(program).stem.lower(), str(path.absolute())
    if name in _GO_TO:
        return [program, *options, "--goto", f"{file}:{line}"]
    if name in _COLON:
        return [program, *options, f"{file}:{line}"]
    if name in _OPTION:
        return [program, *options, "--line", str(line), file]
    return [program, *options, *([] if name == "notepad" else [f"+{line}"]), file]


async def edit(path: Path, line: int = 1) -> None:
    name, *arguments = editor_command(path, line)
    if not (program := shutil.which(name)):
        raise CommandError(f"there is no editor {name}; set $EDITOR")
    async with in_terminal():
        try:
            process = await asyncio.create_subprocess_exec(program, *arguments)
        except OSError as error:
            raise CommandError(f"cannot start {name}: {error.strerror}") from error
        try:
            await process.wait()
        finally:
            with suppress(ProcessLookupError):  # it is still there only if the host is being ended
                process.terminate()
            await process.wait()
