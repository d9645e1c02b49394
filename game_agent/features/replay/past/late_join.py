"""A replay that a spawner has started: it runs by that one's orders with no host, and only then joins one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import process_time, sleep
from typing import Any, cast

from .....recording.outcome import Outcome
from ....engines.registry import engines
from ....runtime.faults import guarded
from ....runtime.hooks import Hook
from ....runtime.settings import settings
from ....world.gate import gate
from ....world.sources.files.disk import Disk
from ....world.sources.files.overlay import Overlay
from ....world.ticks import ticks
from ..replayed_run import ReplayedRun
from .line import Line, exit_now, off_the_record
from .native_code import NativeCode
from .orders import MAY_FORK, Do, Exit, News, Order

if sys.platform == "linux":
    from .checkpointing import Checkpointing
else:
    Checkpointing = Any

_NAP_SECONDS = 0.25  # as often as the live game writes
_MOST_SECONDS_IN_VAIN = 3.0  # then a follower gives up the hope of a checkpoint


@contextmanager
def _standing_still() -> Iterator[None]:
    """The time that it takes is no part of any tick's."""
    with off_the_record():
        engines.services.clock.hold(freezes_game_time=False)
        try:
            yield
        finally:
            engines.services.clock.release()


class LateJoin:
    """With no breakpoint or watch in it on the way, it runs at full speed, and as every other replay does."""

    def __init__(self, run: ReplayedRun, line: Line | None) -> None:
        """With no spawner it joins before the game's first line."""
        self.arrived: Hook[[float]] = Hook()  # with the seconds that another would take to get here
        self.forking: Hook[[]] = Hook()  # for work that every fork of the checkpoint would otherwise do
        self.is_parked = False
        self._run, self._recording, self._line = run, run.player.recording, line
        self._order = Order(Do.PARK if line else Do.JOIN)
        self._join: Callable[[str], object] | None = None
        self._checkpoints: Checkpointing | None = None
        self._has_begun = self._is_from_checkpoint = False
        self._set_out = process_time()
        self._recording.wait_for_more = self._wait_for_more
        settings.has_console = not line
        run.over.add(self._on_over)
        self._native: NativeCode | None = None
        if sys.platform == "linux" and line and MAY_FORK:
            self._checkpoints = Checkpointing(line, self._recording)
            self._native = NativeCode()
            self._native.loading.add(self._end_if_unasked)

    def begin(self, join: Callable[[str], object]) -> None:
        """Before the game's first line. `join` takes the launch, and returns when the host ends the hold."""
        self._join, self._has_begun = join, True
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))
        self._on_tick()

    def head_for(self, tick: int) -> None:
        self._run.checks.thin_out(self._order.checked_to, tick)

    @property
    def _is_unasked(self) -> bool:
        return self._order.do in (Do.FOLLOW, Do.READ_THROUGH, Do.SCOUT)

    @property
    def _seconds(self) -> float:
        return self._checkpoints.seconds_since if self._checkpoints else process_time() - self._set_out

    def _on_tick(self) -> None:
        if self._line and not self._is_unasked:
            will_leave_one = self._checkpoints and not self._checkpoints.seconds_in_vain
            self._line.tell_progress(ticks.count, 0.0 if will_leave_one else self._seconds)
        if self._join:
            self._take_orders()
            if self._checkpoints and self._checkpoints.is_due(self._order):
                self._leave_checkpoint(self._checkpoints)
            if ticks.count == self._order.tick:
                self._end_if_unasked()
                self._join_now()

    def _leave_checkpoint(self, checkpoints: Checkpointing) -> None:
        with _standing_still():
            is_born = not self._run.outcome and checkpoints.leave(self.forking)
        if is_born:
            self._is_from_checkpoint, self._order = True, Order(Do.PARK, ticks.count)
            self._take_orders()
        elif checkpoints.seconds_in_vain > _MOST_SECONDS_IN_VAIN:
            self._end_if_unasked()

    def _take_orders(self) -> None:
        while (
            self._line
            and self._order.do == Do.PARK
            and (ticks.count >= self._order.tick or self._run.outcome)
        ):
            with _standing_still():
                self._line.report(News.PARKED, self._order.tick, self._seconds)
                self.is_parked = True
                self._order, self.is_parked = self._line.await_order(), False
                self.head_for(self._order.tick)
                self._read_on()
                cast(Overlay, Disk.current).doubt_assets()
            if self._native and self._native.is_loaded:
                self._end_if_unasked()

    def _read_on(self) -> bool:
        recording = self._recording
        had_seen_the_end, size = recording.is_played_out, recording.size_of_entries
        has_grown = recording.read_on()
        if recording.is_outdated:
            exit_now(Exit.OUTDATED)
        if had_seen_the_end and recording.size_of_entries > size:
            exit_now(Exit.LOST)
        return has_grown

    def _wait_for_more(self) -> bool:
        """A follower never sees the end of what has been written, so its checkpoints can go on from there."""
        if not self._is_unasked:
            return False
        with off_the_record():
            while self._order.do == Do.FOLLOW and not self._recording.notes.get("end"):
                sleep(_NAP_SECONDS)
                if self._read_on():
                    return True
        exit_now(Exit.DONE)

    def _end_if_unasked(self) -> None:
        if self._is_unasked:
            exit_now(Exit.DONE)

    def _on_over(self, outcome: Outcome) -> None:
        """It has fallen short, which the host is to hear, but only from one that has come all the way."""
        if not self._has_begun:  # with no line of the game's, there is no place to stop at
            exit_now(Exit.EMPTY)
        if self._join:
            self._take_orders()
            if self._is_unasked or (self._is_from_checkpoint and self._run.has_departed):
                exit_now(Exit.LOST)
            self._join_now()

    def _join_now(self) -> None:
        join, self._join = self._join, None
        if self._line:
            self._line.report(News.JOINING, ticks.count, self._seconds)
        if self._checkpoints:
            with off_the_record():
                self._checkpoints.explain_slowness()
        if join:
            self.arrived(self._seconds)
            join(self._order.name)
