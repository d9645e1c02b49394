"""pygame's clocks and waits."""

from typing import Any

from ...kit import NOTHING, Source, gate
from ..frames import Frames
from .tables import Call, declare_getters


def declare_clocks(pygame: Any, frames: Frames) -> None:
    def turn(milliseconds: int, /, *args: Any, **kwargs: Any) -> int:
        frames.turn()
        return milliseconds

    def spare(milliseconds: int) -> int:
        return turn(milliseconds) if gate.is_in_door else milliseconds  # not for the user

    def spare_tick(last: Any, call: Call, clock: object, /, framerate: float = 0) -> int:
        return spare(int(1000 / (framerate or 60)) if last is NOTHING else last)

    def spare_wait(last: Any, call: Call, milliseconds: int, /) -> int:
        return spare(max(milliseconds, 0))

    clock = pygame.time.Clock
    for name in ("tick", "tick_busy_loop"):
        gate.declare(clock, name, Source("pygame.Clock.tick", load=turn, spare=spare_tick))
    for name in ("wait", "delay"):
        gate.declare(pygame.time, name, Source("pygame.time.wait", load=turn, spare=spare_wait))
    declare_getters(clock, "Clock", "get_time", "get_rawtime", "get_fps")
    declare_getters(pygame.time, "time", "get_ticks")
