"""pygame's clocks and waits."""

import sys
from functools import partial
from typing import Any

from ...kit import NOTHING, Source, gate
from ..frames import Frames
from ..timing import describe_clock
from .tables import Call, declare_getters

_MOST_CLOCKS = 64


class Answers:
    """In a replay: what each clock says until its next tick."""

    def __init__(self) -> None:
        # Each is held, so that no other takes its id.
        self._of_clocks: dict[int, tuple[object, dict[str, Any]]] = {}

    def after_tick(self, clock: object, answers: dict[str, Any]) -> None:
        if len(self._of_clocks) >= _MOST_CLOCKS:  # some games make one on every frame
            self._of_clocks = {key: it for key, it in self._of_clocks.items() if sys.getrefcount(it[0]) > 2}
        self._of_clocks[id(clock)] = clock, answers

    def load(self, name: str, value: Any, call: Call, clock: object) -> Any:
        if known := self._of_clocks.get(id(clock)):
            known[1][name] = value
        return value

    def look(self, name: str, last: object, call: Call, clock: object) -> Any:
        known = self._of_clocks.get(id(clock))
        return known[1].get(name, NOTHING) if known else call(clock)

    def spare(self, name: str, last: object, call: Call, clock: object) -> Any:
        """Today's code may ask what the recorded one did not."""
        answer = self.look(name, last, call, clock)
        return answer if answer is not NOTHING else call(clock) if last is NOTHING else last

    def fps_of(self, clock: object) -> float:
        known = self._of_clocks.get(id(clock))
        return known[1]["get_fps"] if known else 0.0

    def look_at_text(self, last: object, call: Call, clock: object) -> str:
        known = self._of_clocks.get(id(clock))
        return describe_clock(known[1]["get_fps"]) if known else str(call(clock))


def declare_clocks(pygame: Any, frames: Frames) -> Answers:
    def turn(milliseconds: int, /, *args: Any, **kwargs: Any) -> int:
        frames.turn()
        return milliseconds

    def spare(milliseconds: int) -> int:
        return turn(milliseconds) if gate.is_in_door else milliseconds  # not for the user

    def spare_tick(last: Any, call: Call, clock: object, /, framerate: float = 0) -> int:
        return spare(int(1000 / (framerate or 60)) if last is NOTHING else last[0])

    def save_tick(milliseconds: int, clock: object, /, *args: Any, **kwargs: Any) -> object:
        return milliseconds, get_fps(clock)

    def load_tick(data: Any, call: Call, clock: object, /, *args: Any, **kwargs: Any) -> int:
        answers.after_tick(clock, {"get_time": data[0], "get_fps": data[1]})
        return turn(data[0])

    def spare_wait(last: Any, call: Call, milliseconds: int, /) -> int:
        return spare(max(milliseconds, 0))

    clock = pygame.time.Clock
    get_fps, answers = clock.get_fps, Answers()
    for name in ("tick", "tick_busy_loop"):
        gate.declare(
            clock, name, Source("pygame.Clock.tick", save=save_tick, load=load_tick, spare=spare_tick)
        )
    for name in ("wait", "delay"):
        gate.declare(pygame.time, name, Source("pygame.time.wait", load=turn, spare=spare_wait))
    for name in ("get_time", "get_rawtime", "get_fps"):
        ways = {way: partial(getattr(answers, way), name) for way in ("load", "spare", "look")}
        declare_getters(clock, "Clock", name, **ways)
    declare_getters(
        clock, "Clock", "__repr__", "__str__", spare=answers.look_at_text, look=answers.look_at_text
    )
    declare_getters(pygame.time, "time", "get_ticks")
    return answers
