"""A replay under a host: `goto`, and the last stop, at the recording's end or at a departure from it."""

import sys
from collections.abc import Callable
from functools import partial
from threading import get_ident, main_thread
from time import sleep
from types import CodeType, FrameType
from typing import Any

from .....protocol.errors import LocalError
from .....protocol.messages.control import StopReason
from .....protocol.messages.recording import Diverged, GoToTick
from ....control.control import Control
from ....control.dispatch import Dispatcher, On
from ....control.stop import Stop
from ....runtime.faults import guarded
from ....runtime.hooks import Hooks
from ....runtime.outbox import Outbox
from ....runtime.standstill import fair_lap
from ....runtime.threads import InAgent, game_frames, in_agent
from ....world.gate import gate
from ....world.ticks import ticks
from ..replayed_run import ReplayedRun
from .arrivals import Arrivals

_NAP_SECONDS = 0.05
_SPIN_SECONDS = 2.0  # after the last reading. The recorded game may have hung, and been killed.


class ReplayStops:
    def __init__(
        self,
        run: ReplayedRun,
        hooks: Hooks,
        dispatcher: Dispatcher,
        outbox: Outbox,
        control: Control,
        arrivals: Arrivals,
        run_until: Callable[[int], None],
    ) -> None:
        self._run, self._outbox, self._control, self._run_until = run, outbox, control, run_until
        self._arrivals = arrivals
        self._main_frame: FrameType | None = None  # something to stand in once the game has returned
        self._has_crashed = self._has_told = self._goes_to_end = False
        self._spun = 0.0
        dispatcher.handle(GoToTick, self._go_to, On.STOP)
        hooks.stop_begins.add(self._on_stop)
        hooks.poll.add(self._poll)
        run.defers_departure = self._is_at_work_for_user
        run.departure_deferred.add(self._stop_soon)
        run.over.add(lambda _: guarded(self._stand_still)())
        gate.patcher.audit("exec", self._on_exec)

    def _go_to(self, request: GoToTick) -> None:
        control, tick = self._control, request.tick
        self._goes_to_end = tick is None
        if control.is_held and (tick == ticks.count or self._run.outcome):
            self._arrivals.count_from_here()
            control.stop_soon(StopReason.TICK, thread=get_ident())
            self._run_until(ticks.count)
        elif self._run.outcome or self._has_crashed or (tick is not None and tick <= ticks.count):
            raise LocalError("the replay is past that place")
        else:
            control.passes_over = lambda stop: not _is_crash(stop)
            if tick is not None:
                self._arrivals.count_from(tick)
            self._run_until(sys.maxsize if tick is None else tick)

    def _on_stop(self) -> None:
        self._control.passes_over, self._spun, self._goes_to_end = None, 0.0, False
        if stop := self._control.stop:
            self._has_crashed |= _is_crash(stop)
            if self._run.outcome:
                self._make_last(stop)

    def _poll(self, elapsed: float) -> None:
        control = self._control
        if control.stop or control.is_stepping:
            return
        if self._run.has_departed:  # amid a hold, or a stop that was ending
            control.stop_soon(StopReason.PAUSE)
        elif self._goes_to_end and self._run.player.is_exhausted:
            self._spun += fair_lap(elapsed)
            if self._spun > _SPIN_SECONDS:
                control.stop_soon(StopReason.PAUSE, "the recording holds nothing more, and the game runs on")

    # The last stop.

    def _is_at_work_for_user(self) -> bool:
        """Then a request waits for its answer, so this thread cannot stand still."""
        lane = gate.lanes.get(get_ident())
        return get_ident() in in_agent and bool(self._control.stop or not (lane and lane.is_inside))

    def _stop_soon(self) -> None:
        stop = self._control.stop
        if not stop:
            self._control.stop_soon(StopReason.PAUSE)
        elif not stop.is_hold and not stop.instead_of_ending:
            stop.instead_of_ending = partial(self._stop_again, stop)
        self._outbox.notify("this is no longer the recorded run, so it will not run on; `goto` leads back")

    def _stand_still(self) -> None:
        control, lane = self._control, gate.lanes.get(get_ident())
        if lane:  # so that the user's expressions meet the gate
            lane.is_inside = lane.acts_for_user = False
        frame = game_frames().get(get_ident()) or self._main_frame or sys._getframe()
        control.passes_over = None
        with InAgent():
            while not control.halting.is_closed:
                if control.halting.has_host:
                    control.halt(Stop(StopReason.END, get_ident(), self._arrivals.stack_at_last_stop(frame)))
                sleep(_NAP_SECONDS)  # the host is suspended

    def _stop_again(self, stop: Stop) -> None:
        self._make_last(stop)
        self._control.halting.announce_again(stop)

    def _make_last(self, stop: Stop) -> None:
        outcome = self._run.outcome
        assert outcome
        stop.instead_of_ending = partial(self._stop_again, stop)
        stop.error, stop.breakpoints, stop.returned, stop.details = None, [], [], {}
        stop.reason = StopReason.DIVERGED if self._run.has_departed else StopReason.END
        if self._run.has_departed:
            stop.message = f"this is not the recorded run: {outcome.message}; `goto` leads back"
            if not self._has_told:
                self._outbox.send(Diverged(outcome.tick, outcome.message))
            self._has_told = True
        else:
            stop.message = "the recording ends here"

    def _on_exec(self, code: object) -> None:
        main_file = vars(sys.modules["__main__"]).get("__file__")
        if not self._main_frame and type(code) is CodeType and code.co_filename == main_file:
            sys.setprofile(partial(self._take_main_frame, code, sys.getprofile()))

    def _take_main_frame(self, code: CodeType, former: Any, frame: FrameType, *_: object) -> None:
        if frame.f_code is code:
            self._main_frame = frame
            sys.setprofile(former)


def _is_crash(stop: Stop) -> bool:
    """An error that has left the main thread with nothing to run."""
    is_uncaught = bool(stop.error and stop.error.uncaught)
    return is_uncaught and get_ident() == main_thread().ident and get_ident() not in game_frames()
