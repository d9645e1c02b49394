"""Times each tick, and tells the host a few times a second."""

from collections import deque
from time import time
from typing import TYPE_CHECKING, TypeVar

from ...protocol.messages.ticks import TICKS_KEPT, FlushTicks, TickReport
from .clock import GameClock
from .counter import ticks
from .displays import Displays

if TYPE_CHECKING:
    from ..agent import Agent

_Item = TypeVar("_Item")
_REPORT_SECONDS = 0.1
MOST_BACKLOG = 256 * 1024  # behind which live reports wait for the link


class Recorder:
    def __init__(self, agent: "Agent", clock: GameClock, displays: Displays) -> None:
        self._agent, self._clock, self._displays = agent, clock, displays
        self._times: deque[tuple[int, float, float, float]] = deque(maxlen=TICKS_KEPT)
        self._began: tuple[float, float, float] | None = None  # the first tick is mostly loading
        self._since_report = 0.0
        agent.handle(FlushTicks, lambda _: self._report())
        agent.hooks.poll.add(self._poll)
        agent.hooks.stop_begins.add(lambda _: self._report())
        agent.hooks.exiting.add(self._report)

    def end_tick(self) -> tuple[float, float]:
        """Returns its length, and how much of that was work."""
        began, now = self._began, (time(), self._clock.running(), self._clock.waited)
        self._began = now
        if not began:
            return 0.0, 0.0
        seconds = now[1] - began[1]
        work = max(seconds - now[2] + began[2], 0.0)
        self._times.append((ticks.count, began[0], seconds, work))
        return seconds, work

    def work_so_far(self) -> float:
        began = self._began
        return self._clock.worked() - began[1] + began[2] if began else 0.0

    def _poll(self, elapsed: float) -> None:
        self._since_report += elapsed
        if self._since_report >= _REPORT_SECONDS and self._agent.link.backlog < MOST_BACKLOG:
            self._since_report = 0.0
            self._report()

    def _report(self) -> None:
        with self._agent.link.sending:
            if self._agent.link.has_host and (self._times or self._displays.values):
                self._agent.send(TickReport(_drain(self._times), _drain(self._displays.values)))


def _drain(queue: deque[_Item]) -> list[_Item]:
    return [queue.popleft() for _ in range(len(queue))]
