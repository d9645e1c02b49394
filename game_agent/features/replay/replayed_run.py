"""The life of a replay: it ends where the recording does, or where it departs from it."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

from ....recording.outcome import Outcome, write_outcome
from ....recording.reader import Recording
from ...runtime.game_modules import GameModules
from ...runtime.hooks import Hook
from ...runtime.project import Project
from ...runtime.threads import InAgent, stack_of
from ...world.ticks import ticks
from .player import Player
from .replayed_surroundings import ReplayedSurroundings
from .run import Run


class ReplayedRun(Run):
    def __init__(self, recording: Recording, project: Project, folder: str) -> None:
        """`folder` is the replay's own, and whoever started the replay removes it."""
        self.over: Hook[[Outcome]] = Hook()  # on the game's thread; the process ends when it returns
        self._project, self._folder = project, folder
        self.player = Player(recording, self._depart, self._reach_end)
        super().__init__(self.player, GameModules(project))

    def on_exit(self) -> None:
        self._reach_end()

    def _depart(self, why: str) -> NoReturn:
        frames = (it for it in stack_of(sys._getframe()) if self._game_modules.has_namespace(it.f_globals))
        if (frame := next(frames, None)) and "__file__" in frame.f_globals:
            why += f", at {self._project.short_name(frame.f_code.co_filename)}:{frame.f_lineno}"
        self._end(Outcome(False, ticks.count, ReplayedSurroundings.current.explain(why)))

    def _reach_end(self) -> NoReturn:
        recording = self.player.recording
        damage = recording.damage and f"{recording.name} {recording.damage}"
        self._end(Outcome(not damage, ticks.count, damage))

    def _end(self, outcome: Outcome) -> NoReturn:
        with InAgent():
            write_outcome(self._folder, outcome)
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):  # the game may have closed or replaced it
                    stream.flush()
        self.over(outcome)
        self.stop()
        os._exit(0 if outcome.is_good else 1)  # Python's own shutdown would run the game's code, unrecorded
