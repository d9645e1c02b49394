"""What the user evaluates in a replay may change it. Such a replay never runs on: the host replaces it."""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from .....protocol.messages.past import Altered
from ....control.control import Control
from ....control.deeds import Deed, deeds
from ....control.stop import Stop
from ....runtime.game_modules import GameModules
from ....runtime.outbox import Outbox
from ....world.gate import gate
from ..checking.digests import Digests, digest_of_shared_generator
from .stop_spots import StopSpots

_VALUES_TO_COMPARE = 8192


class Alterations:
    def __init__(self, outbox: Outbox, control: Control, spots: StopSpots, game_modules: GameModules) -> None:
        self._outbox, self._control, self._spots, self._game_modules = outbox, control, spots, game_modules
        self.is_slow_to_replace = False  # then an expression counts only if it is seen to change something
        gate.patcher.replace(deeds, "do", self._do)

    def _do(self, deed: Deed, work: Callable[[], Any]) -> Any:
        stop = None if self._control.is_held else self._control.stop
        self._spots.fix()
        if stop and not (deed.is_a_look and self.is_slow_to_replace):
            self._alter(stop)
            return work()
        state = state_of_game(self._game_modules, deed.frame)
        before = state()
        try:
            return work()
        finally:
            changed = [name for name, digest in state() if (name, digest) not in before]
            if changed and stop:
                self._alter(stop)
            elif changed and gate.tape:
                gate.tape.give_up(f"the user's {deed.kind} has changed {changed[0]}")

    def _alter(self, stop: Stop) -> None:
        stop.instead_of_ending = stop.instead_of_ending or partial(self._control.halting.announce_again, stop)
        self._outbox.send(Altered())


def state_of_game(
    game_modules: GameModules, top: FrameType | None = None
) -> Callable[[], list[tuple[str, int]]]:
    """The result gives each variable's name and digest."""
    digests = Digests(game_modules, finds_fields=True)

    def state() -> list[tuple[str, int]]:
        frames = game_modules.frames_from(top or sys._getframe())
        return [
            *digests.of_variables(frames, 0, _VALUES_TO_COMPARE),
            ("the state of `random`", digest_of_shared_generator()),
        ]

    return state
