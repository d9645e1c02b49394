"""An errand is a question about the past. A replay that nobody sees runs up to a spot, and then answers."""

from collections.abc import Callable
from threading import Event, get_ident
from types import FrameType
from typing import NoReturn

from ...protocol.errors import LocalError
from ...protocol.messages.base import Failure, Reply, Request
from ...protocol.messages.past import END_OF_TICK, Spot
from ..runtime import forks
from ..runtime.faults import guarded
from ..runtime.hooks import Hook
from ..runtime.threads import InAgent, game_frames
from ..world.gate import gate
from ..world.ticks import ticks
from .control import Control
from .dispatch import Dispatcher, Later
from .odometer import Odometer

# It gets the innermost frame at the errand's end, if that has one, and may raise LocalError.
Conclusion = Callable[[FrameType | None], Reply]


class Errands:
    def __init__(self, dispatcher: Dispatcher, control: Control, odometer: Odometer) -> None:
        self.odometer = odometer
        self.setting_out: Hook[[int]] = Hook()  # with the tick at which it ends
        self._dispatcher, self._control = dispatcher, control
        self._errand: tuple[Request, Spot, Conclusion] | None = None
        self._answering = forks.new_lock()

    def begin(self, request: Request, until: Spot, conclude: Conclusion, *, counts: bool = False) -> Later:
        """For the request's handler, which returns the result. Listeners that come later miss the end.

        Events are counted all the way with `counts`, and otherwise only in a last tick that needs it.
        """
        stop = self._control.stop
        if not (stop and stop.is_hold) or self._errand or until.clues or until.tick < ticks.count:
            raise LocalError("the replay is past that place")
        self._errand = request, until, conclude
        self.setting_out(until.tick)
        self._control.passes_over = self._control.passes_over or (lambda _: True)
        self.odometer.statement.add(self._on_event)
        self.odometer.exit.add(self._on_event)
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))
        if counts:
            self.odometer.start()
        self._on_tick()
        stop.end()
        return Later()

    def finish(self, top: FrameType | None = None) -> NoReturn:
        """Also for an errand that has its answer early, on any thread."""
        assert self._errand
        request, _, conclude = self._errand
        with InAgent():
            try:
                reply = conclude(top)
            except LocalError as error:
                reply = Failure(str(error))
            self._answer(request, reply)

    def on_replay_over(self, departure: str) -> None:
        """It returns only if there is no errand."""
        if self._errand:
            request, until, _ = self._errand
            if departure and (ticks.count, until.event) != (until.tick, END_OF_TICK):
                self._answer(request, Failure(f"the replay departs at tick {ticks.count}: {departure}"))
            if ticks.count < until.tick:
                self._answer(request, Failure(f"the recording ends at tick {ticks.count}"))
            self.finish(game_frames().get(get_ident()))

    def _on_event(self, frame: FrameType, thread: int, event: int, *_: object) -> None:
        assert self._errand
        until = self._errand[1]
        if event >= until.event and thread == until.thread and ticks.count == until.tick:
            self.finish(frame)

    def _on_tick(self) -> None:
        assert self._errand
        until = self._errand[1]
        if ticks.count > until.tick:
            self.finish(game_frames().get(get_ident()))
        if ticks.count == until.tick and until.event != END_OF_TICK:
            self.odometer.start()

    def _answer(self, request: Request, reply: Reply) -> NoReturn:
        with InAgent():
            self._answering.acquire()  # for good, so that a second thread gives no second answer
            self.odometer.stop()
            self._dispatcher.reply(request, reply)
            while True:  # until the host has it ended
                Event().wait()
