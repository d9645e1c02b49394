"""A replay that nobody watches leaves word of how far it has come, so that one which spins can be ended."""

from collections.abc import Callable
from contextlib import suppress
from threading import main_thread
from time import sleep

from ....recording.outcome import Progress, write_progress
from ...runtime.game_modules import GameModules
from ...runtime.project import Project
from ...runtime.threads import game_frames, spawn
from ...world.ticks import ticks
from .places_in_game import place_in_game

_SECONDS = 0.25


def report_progress(folder: str, project: Project, position: Callable[[], tuple[int, bool]]) -> None:
    """`position` gives the count of readings played, and whether none is left."""
    game_modules, main = GameModules(project), main_thread().ident or 0

    def report() -> None:
        while True:
            sleep(_SECONDS)
            place = place_in_game(project, game_modules, game_frames().get(main))
            with suppress(OSError):  # on Windows, while it is being read
                write_progress(folder, Progress(ticks.count, *position(), place))

    spawn(report)
