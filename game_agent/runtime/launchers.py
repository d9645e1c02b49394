"""Finds the game behind a console script, or behind a launcher such as `pgzrun game.py`."""

import os
import sys
from collections.abc import Callable
from itertools import pairwise
from types import CodeType

from .game_modules import main_module
from .project import Project


def project_of_launch(
    script: str, module: str, code: CodeType | None, locate: Callable[[str], str]
) -> Project:
    """It has a script or a module. `locate` gives the full path of an argument."""
    is_command = _is_console_script(script, code)
    if is_command and code:
        module = next((it for it in code.co_names if it.split(".")[0] not in sys.stdlib_module_names), "")
    project = Project.of_module(module) if module else Project.of_script(script)
    if (is_command or (module and project.installed_at)) and (game := _script_among(sys.argv[1:])):
        project = Project.of_script(path := os.path.abspath(locate(game)))
        project.launched_script = path
        main_module.name = os.path.basename(path).removesuffix(".py")
    elif is_command and code:
        project.name = os.path.basename(script)
    project.console_script = os.path.abspath(script) if is_command else ""
    return project


def _is_console_script(path: str, code: CodeType | None) -> bool:
    """What an installer writes for an entry point. On Windows that is a program with a zip in it."""
    if not code:
        return os.path.dirname(path).lower().endswith(".exe")
    folder, name = os.path.split(os.path.abspath(path))
    homes = (sys.prefix, getattr(sys.modules.get("site"), "USER_BASE", None) or sys.prefix)
    is_installed = os.path.basename(folder) == "bin" and folder.startswith(homes) and not name.endswith(".py")
    return is_installed and "exit" in code.co_names and CodeType not in map(type, code.co_consts)


def _script_among(arguments: list[str]) -> str | None:
    """Not an option's value. The file is not looked at, since a replay may have only its text."""
    pairs = pairwise(["", *arguments])
    return next((it for before, it in pairs if it.endswith(".py") and "-" not in (before[:1], it[:1])), None)
