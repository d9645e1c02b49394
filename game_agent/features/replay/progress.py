"""A replay that nobody watches leaves word of how far it has come, so that one which spins can be ended."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import get_ident
from time import sleep

from ....recording.outcome import PROGRESS_FILE_NAME, Progress, write_progress
from ...runtime import descriptors, forks
from ...runtime.game_modules import GameModules
from ...runtime.glimpses import glimpses
from ...runtime.project import Project
from ...runtime.threads import InAgent, spawn
from ...world.ticks import ticks
from .places_in_game import place_in_game

_SECONDS = 0.25


def report_progress(
    folder: str,
    project: Project,
    position: Callable[[], tuple[int, bool]],
    is_wanted: Callable[[], bool] = lambda: True,
) -> Callable[[], None]:
    """`position` gives the count of readings played, and whether none is left.

    The result reports at once, for as long as `is_wanted`.
    """
    game_modules, main, lock = GameModules(project), get_ident(), forks.new_lock()
    file = descriptors.open_file(os.path.join(folder, PROGRESS_FILE_NAME), "w")

    def report() -> None:
        with lock, InAgent(), suppress(OSError):
            place = place_in_game(project, game_modules, glimpses().get(main))
            write_progress(file, Progress(ticks.count, *position(), place))

    def report_often() -> None:
        while is_wanted():
            sleep(_SECONDS)
            report()
        descriptors.close_file(file)

    spawn(report_often)
    return report
