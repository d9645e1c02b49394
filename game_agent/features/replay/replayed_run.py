"""The life of a replay: it ends where the recording does, or where it departs from it."""

import os
from collections.abc import Callable
from threading import get_ident
from typing import NoReturn

from ....recording.outcome import Outcome
from ....recording.reader import Recording
from ...runtime.game_modules import GameModules
from ...runtime.hooks import Hook
from ...runtime.project import Project
from ...runtime.threads import game_frames
from ...world.game_code import GameCode
from ...world.ticks import ticks
from .doubts import Doubts
from .ending import leave_word
from .native.guard import met
from .native.refusals import refusals
from .places_in_game import place_in_game
from .player import Player
from .run import Run
from .surroundings.replayed import ReplayedSurroundings
from .weak_containers import WEAK_NOTE, WeakContainers


class ReplayedRun(Run):
    def __init__(self, recording: Recording, project: Project, folder: str) -> None:
        """`folder` is the replay's own, and whoever started the replay removes it."""
        self.over: Hook[[Outcome]] = Hook()  # on the game's thread; the process ends when it returns
        self.outcome: Outcome | None = None
        self.has_departed = False
        self.defers_departure: Callable[[], bool] = lambda: False
        self.departure_deferred: Hook[[]] = Hook()
        self._project, self._folder = project, folder
        self.player = Player(recording, self._depart, self._reach_end)
        super().__init__(self.player, GameModules(project))

    def on_exit(self) -> None:
        self._reach_end()

    def _hear_doubts(self, code: GameCode, weak: WeakContainers) -> None:
        doubts = Doubts(ReplayedSurroundings.current.doubt)
        self.player.each_note(WEAK_NOTE, doubts.on_collected)
        weak.changed.add(doubts.on_collected)
        code.loading.add(doubts.on_loading)
        self.checks.bulk.met_set = doubts.on_set
        met.add(doubts.on_native_code)

    def _depart(self, why: str) -> None:
        """It returns only if the departure has to wait until the game would next run."""
        is_news = not self.has_departed
        if is_news and self.player.is_exhausted and why in self.player.notes("end"):
            self._reach_end()  # the recording ended here, for the same cause
        if is_news:
            top = game_frames().get(get_ident())
            why += place_in_game(self._project, self._game_modules, top)
            self.outcome = Outcome(False, ticks.count, ReplayedSurroundings.current.explain(why))
            self.has_departed = True
        if not self.defers_departure():
            self._end()
        if is_news:
            self.departure_deferred()

    def _reach_end(self) -> NoReturn:
        refusals.depart_if_due()
        recording = self.player.recording
        damage = recording.damage and f"{recording.name} {recording.damage}"
        ticks.count = self.player.ticks_ended  # one may be ending that the recorded run never ended
        self.outcome = self.outcome or Outcome(not damage, ticks.count, damage)
        self._end()

    def _end(self) -> NoReturn:
        outcome = self.outcome
        assert outcome
        code = leave_word(self._folder, outcome)
        self.over(outcome)
        self.stop()
        os._exit(code)
