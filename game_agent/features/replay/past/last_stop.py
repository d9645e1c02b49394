"""A recording that ends at a stop has its replay end there too, and not at the next reading."""

from threading import get_ident

from .....protocol.messages.past import Spot
from ....control.control import Control
from ....control.odometer import Odometer
from ....runtime.game_modules import GameModules
from ....tracing.code_index import CodeIndex
from ....world.ticks import ticks
from ..player import Player
from .locating import Search
from .stop_spots import STANDS_NOTE, StopSpots


class LastStop:
    def __init__(
        self,
        player: Player,
        index: CodeIndex,
        control: Control,
        odometer: Odometer,
        spots: StopSpots,
        modules: GameModules,
    ) -> None:
        self._player, self._control, self._odometer = player, control, odometer
        self._index, self._spots, self._modules = index, spots, modules
        self.is_off = False

    def look_out(self) -> None:
        """As a tick has ended, in a replay that has a host."""
        notes = self._player.notes(STANDS_NOTE)
        if notes and notes[-1] and (spot := Spot(*notes[-1])).tick == ticks.count:
            search = Search(spot, self._index, self._control, self._odometer, self._modules)
            search.first_fit.add(self._on_found)
            self._odometer.start(for_good=True)
            search.listen()

    def _on_found(self, spot: Spot) -> None:
        thread = get_ident()

        def end() -> None:
            if get_ident() == thread:  # one that waits for its turn has events too
                self._spots.fixed = spot
                self._player.end()

        if not self.is_off:
            self._control.event_passed.add(end)  # a step or a breakpoint stops there first
