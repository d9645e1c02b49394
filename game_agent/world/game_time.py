"""Puts all that Python offers for reading the time, and for waiting, on game time."""

import selectors

from ..runtime.patcher import Patcher
from .clocks import GameClock
from .datetimes import install_now
from .signals import IntervalTimers
from .sockets import SocketTimeouts
from .waits import Waits


def use_game_time(patcher: Patcher, clock: GameClock, waits: Waits) -> None:
    clock.install(patcher)
    install_now(patcher, clock)
    waits.install(patcher)
    SocketTimeouts(clock, waits).install(patcher)
    timers = IntervalTimers()
    patcher.listen(clock.froze, timers.freeze)
    patcher.listen(clock.thawed, timers.thaw)
    # `threading`, `queue` and many more have taken a clock by name before we came.
    patcher.catch_up_everywhere()
    patcher.catch_up_in(selectors.SelectSelector)
