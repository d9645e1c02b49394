"""Notes how many ticks the game makes in a second of game time, whenever that has changed."""

from collections import deque

from ....recording.pace import PACE_NOTE
from ...engines.registry import engines
from ...world.gate import gate
from ...world.tape import Tape
from ...world.ticks import ticks

_LEAST_CHANGE = 0.15


class Pace:
    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._samples: deque[tuple[float, int]] = deque()  # seconds and ticks; the first is a second old
        self._noted = -1
        self.sample()

    def sample(self) -> None:
        samples, now, count = self._samples, engines.services.clock.running(), ticks.count
        if gate.is_catching_up:
            samples.clear()
        if not samples or samples[-1][0] < now:
            samples.append((now, count))
        while len(samples) > 1 and now - samples[1][0] >= 1:
            samples.popleft()
        if (seconds := now - samples[0][0]) >= 1:
            rate = round((count - samples[0][1]) / seconds)
            if abs(rate - self._noted) > self._noted * _LEAST_CHANGE:
                self._noted = rate
                self._tape.note(PACE_NOTE, [samples[0][1], rate])
