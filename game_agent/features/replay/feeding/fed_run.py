"""The life of a test: it ends well when the input is over, and badly at the game's first error."""

from functools import partial
from typing import NoReturn

from .....recording.reader import Recording
from ....runtime.game_modules import GameModules
from ....runtime.project import Project
from ....runtime.threads import spawn
from ....world.gate import gate
from ....world.ticks import ticks
from ..native.refusals import refusals
from ..run import Run
from . import stalls
from .feeder import Feeder
from .mishaps import Mishaps


class FedRun(Run):
    def __init__(self, recording: Recording, project: Project, folder: str) -> None:
        self._mishaps: Mishaps = Mishaps(project, folder, lambda: self._feeder.remark)
        self._feeder = Feeder(recording, self._mishaps.give_up, self._pass)
        super().__init__(self._feeder, GameModules(project))

    @property
    def given(self) -> int:
        return self._feeder.given

    def start(self) -> None:
        super().start()
        self._mishaps.watch(gate.patcher)
        self._feeder.order.watch_exit(gate.patcher)
        spawn(partial(stalls.watch, self._feeder, self._mishaps.fail, self._pass))

    def rehearse_to(self, tick: int) -> None:
        """Ahead of a retry. It passes if no native code tries an effect on the way."""
        refusals.is_rehearsal = True

        def on_tick() -> None:
            if ticks.count >= tick:
                self._pass("")

        ticks.ended.add(on_tick)

    def on_exit(self) -> None:
        self._pass("")

    def on_main_end(self, error: BaseException | None, code: int) -> None:
        if isinstance(error, KeyboardInterrupt):  # that is how the user has ended the recorded run
            self._pass("")
        self._mishaps.on_main_end(error, code)

    def on_failed_check(self, report: str) -> None:
        self._mishaps.end(False, report)

    def _pass(self, message: str) -> NoReturn:
        refusals.depart_if_due()
        recording = self._feeder.recording
        if recording.damage and not refusals.is_rehearsal:  # the lost input may be what mattered
            self._mishaps.end(False, f"{recording.name} {recording.damage}")
        self._mishaps.end(True, message)
