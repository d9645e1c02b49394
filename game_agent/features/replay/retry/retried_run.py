"""The life of a retry: today's code catches up on a recording, and at a tick the player takes over.

It is recorded from its first line like any live run. Whatever keeps it from arriving ends the process, and
the outcome tells why. At the arrival the outcome tells where the game went another way, if it did.
"""

import os
from functools import partial
from typing import Any

from .....recording.outcome import Outcome
from .....recording.pace import PACE_NOTE, paces_in
from .....recording.reader import Recording
from ....engines.registry import engines
from ....runtime.console import say
from ....runtime.errors import describe_error
from ....runtime.flags import Flags
from ....runtime.hooks import Hook
from ....runtime.limits import explain
from ....runtime.project import Project
from ....runtime.settings import settings
from ....runtime.threads import spawn
from ....world.clocks import true_time
from ....world.gate import gate
from ....world.retry import really
from ....world.source import Call
from ....world.sources import chance
from ....world.sources.clocks import spare_time
from ....world.sources.files.entries import DirEntry
from ....world.sources.files.places import Move
from ....world.sources.files.reopening import RETRY_NOTE, Reopening
from ....world.ticks import ticks
from ..checking.checks import Check
from ..ending import exit_now
from ..feeding import stalls
from ..feeding.mishaps import Mishaps
from ..file_guard import write_no_bytecode
from ..guard import install_guard
from ..progress import report_progress
from ..recorded_run import RecordedRun
from ..run import EXIT, TICK
from ..surroundings.recorded import RecordedSurroundings
from .checks import RetryChecks
from .clocks import RetryClocks
from .disk import RetryDisk
from .feeding import Feeding
from .meeting import await_host
from .outside import RetryOutside
from .signals import RetrySignals
from .todays_code import is_edited

_SECONDS_BETWEEN_PICTURES = 0.1
_USUAL_RATE = 60  # ticks in a second, where the recording does not say


class RetriedRun(RecordedRun):
    checks: RetryChecks

    def __init__(self, recording: Recording, flags: Flags, project: Project, arguments: list[str]) -> None:
        """Raises LocalError."""
        self.caught_up: Hook[[]] = Hook()  # until then the old game can still be kept
        self.meeting_host: Hook[[]] = Hook()  # in the last tick's reading
        self._recording, self._folder, self._goal = recording, flags.replay_folder, flags.retry_tick
        self._project, self._move = project, Move(recording.header, os.getcwd(), project.root)
        self._mishaps: Mishaps = Mishaps(project, self._folder, lambda: self._retry.feeder.remark)
        self._retry = Feeding(recording, self._mishaps.give_up)
        self._paces = [pace for pace in paces_in(recording.notes) if pace[0] <= self._goal]
        self._rate = self._paces[0][1] if self._paces else _USUAL_RATE
        self._shown_at = 0.0
        self._record_file = flags.record_file  # which is the old game's until the arrival
        super().__init__(flags.record_file and os.path.join(self._folder, "run.hitstop"), project, arguments)
        self.checks = RetryChecks(self._game_modules)

    def start(self) -> None:
        retry = gate.retry = self._retry
        for pace in self._paces:
            self.recorder.note(PACE_NOTE, list(pace))
        self.recorder.note(RETRY_NOTE, None)
        install_guard(retry.patcher)
        write_no_bytecode(retry.patcher)
        retry.use(self._end_tick, TICK)
        retry.use(really, EXIT)
        RetryClocks(retry)
        RetryOutside(retry)
        RetrySignals(retry)
        spare_time.saw(self._recording.header.started)
        retry.patcher.replace(engines.services, "takes_key", lambda name: False)
        retry.patcher.replace(settings, "has_log_file", False)
        retry.patcher.replace(settings, "has_console", False)  # the host gets the entries at the arrival
        self._expect_check()
        super().start()
        self._mishaps.watch(retry.patcher)
        feeder = retry.feeder
        feeder.order.watch_exit(retry.patcher)
        report_progress(
            self._folder, self._project, lambda: (feeder.given, False), lambda: gate.is_catching_up
        )
        spawn(partial(stalls.watch, feeder, self._mishaps.fail, partial(self._mishaps.end, False)))

    def on_main_end(self, error: BaseException | None, code: int) -> None:
        if gate.is_catching_up:
            self._mishaps.on_main_end(error, code)

    def end(self, why: str) -> None:
        if gate.is_catching_up:
            self._mishaps.give_up(why or "the game has ended")
        super().end(why)

    def _declare_surroundings(self) -> None:
        surroundings = RecordedSurroundings(self.recorder, self._game_modules, RetryDisk)
        disk, project = surroundings.disk, self._project
        assert isinstance(disk, RetryDisk)
        disk.begin(self._retry.feeder, self._move, project)
        self._retry.disk = disk
        self._retry.obstacles.append(disk.obstacle)
        surroundings.declare()
        DirEntry.stat = os.DirEntry.stat

    def _end_tick(self, fed: Call, take_check: Call) -> Any:
        fed()
        if self._retry.feeder.clock.tick >= self._goal:
            self._arrive()
            check, self.checks.expected = take_check(), None
        else:
            check = take_check()
            if not self._retry.feeder.order.is_any_at_work:
                self.checks.judge(check)
            self._begin_tick()
        return check

    def _begin_tick(self) -> None:
        while self._paces and self._paces[0][0] <= ticks.count:
            self._rate = self._paces.pop(0)[1]
        self._retry.seconds += 1 / max(self._rate, 1)
        self._expect_check()
        if true_time() - self._shown_at > _SECONDS_BETWEEN_PICTURES:
            self._retry.showing()
            self._shown_at = true_time()

    def _expect_check(self) -> None:
        recorded = self._retry.feeder.recorded_check
        self.checks.expected = Check(*recorded) if recorded else None

    def _outcome(self) -> Outcome:
        order = self._retry.feeder.order
        if not self.checks.departure:
            return Outcome(True, ticks.count, "")
        tick, how = self.checks.departure
        if order.remark and (order.lost_at or 0) <= tick:
            how += f"; {order.remark}"
        elif gate.has_threads:
            how += "; what its threads share without a lock may have come in another order"
        return Outcome(True, tick, how)

    def _may_differ(self) -> bool:
        feeder = self._retry.feeder
        return bool(self.checks.departure or feeder.remark) or is_edited(self._recording, self._move)

    def _arrive(self) -> None:
        retry = self._retry
        for obstacle in retry.obstacles:
            if why := obstacle():
                self._mishaps.end(False, f"{why}, which a retry cannot take over")
        if not retry.feeder.order.is_any_at_work:
            self.checks.judge_unrecorded()
        retry.patcher.undo()
        retry.showing()
        retry.feeder.clock.is_watched = False
        self.caught_up()
        await_host(self._folder, self._outcome())
        try:
            if self._record_file:
                self.file.move_to(self._record_file)
            self.meeting_host()
            retry.disk.arrive(self._may_differ)
            retry.arriving()
            retry.is_catching_up = False
            if Reopening.current:
                Reopening.current.reopen()
        except Exception as error:
            say(f"the game cannot be taken over ({describe_error(error)})")
            exit_now(1)
        if (remark := retry.feeder.order.remark) and not self.checks.departure:
            explain(f"the game may not be as it was in the recorded run: {remark}")
        if left_out := retry.feeder.left_out:
            explain(left_out)
        retry.feeder.clock.close()
        chance.freshen()
