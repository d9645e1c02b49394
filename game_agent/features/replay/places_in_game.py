"""Where the game is, for a message."""

import traceback
from collections.abc import Iterable

from ...runtime.game_modules import GameModules
from ...runtime.project import Project
from ...runtime.threads import AnyFrame, stack_of


def place_in_game(project: Project, game_modules: GameModules, top: AnyFrame | BaseException | None) -> str:
    """Such as ", at game.py:12"; empty if no line of the game's own is running, or has raised that error."""
    for frame, line in _places(top):
        is_in_a_file = "__file__" in frame.f_globals and not frame.f_code.co_filename.startswith("<")
        if is_in_a_file and game_modules.has_namespace(frame.f_globals):
            file = frame.f_code.co_filename
            if isinstance(top, SyntaxError) and top.lineno and str(top.filename).endswith(".py"):
                file, line = str(top.filename), top.lineno  # that line has only imported it
            return f", at {project.short_name(file)}:{line}"
    return ""


def _places(top: AnyFrame | BaseException | None) -> Iterable[tuple[AnyFrame, int]]:
    if isinstance(top, BaseException):
        return reversed(list(traceback.walk_tb(top.__traceback__)))
    return [(frame, frame.f_lineno) for frame in stack_of(top)]
