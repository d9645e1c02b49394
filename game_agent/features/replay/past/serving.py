"""Makes the parts by which a replay serves its host."""

import os
from collections.abc import Callable
from itertools import count

from .....protocol.messages.past import FindLast, Locate, TryDeed
from .....recording.outcome import Outcome
from ....control.control import Control
from ....control.dispatch import Dispatcher, Later, On
from ....control.errands import Errands
from ....control.odometer import Odometer
from ....runtime.faults import guarded
from ....runtime.game_modules import GameModules
from ....runtime.hooks import Hooks
from ....runtime.outbox import Outbox
from ....runtime.threads import InAgent
from ....tracing.code_index import CodeIndex
from ....world.gate import gate
from ....world.ticks import ticks
from ..replayed_run import ReplayedRun
from .alterations import Alterations
from .arrivals import Arrivals
from .footprints import Footprints
from .last_stop import LastStop
from .late_join import LateJoin
from .locating import locate, try_deed
from .looking_back import find_last
from .replay_stops import ReplayStops
from .stop_spots import StopSpots
from .warming import Warming

_SLOW_SECONDS = 1.0


def serve_past(
    run: ReplayedRun,
    late_join: LateJoin,
    hooks: Hooks,
    dispatcher: Dispatcher,
    outbox: Outbox,
    index: CodeIndex,
    control: Control,
    game_modules: GameModules,
    run_until: Callable[[int], None],
) -> Errands:
    odometer = Odometer(index, control)
    footprints = Footprints(odometer)
    spots = StopSpots(hooks, dispatcher, index, control, game_modules, odometer)
    spots.behind = footprints.behind
    arrivals = Arrivals(hooks, dispatcher, control, odometer, spots)
    alterations = Alterations(outbox, control, spots, game_modules)
    errands = Errands(dispatcher, control, odometer)

    last_stop = LastStop(run.player, index, control, odometer, spots, game_modules)

    def on_over(outcome: Outcome) -> None:
        errands.on_replay_over(outcome.message if run.has_departed else "")

    def on_locate(request: Locate) -> Later:
        last_stop.is_off = True  # a like place may come after it
        return locate(request, index, control, errands, footprints, game_modules)

    def on_try_deed(request: TryDeed) -> Later:
        last_stop.is_off = True
        return try_deed(request, errands)

    def on_arrival(seconds: float) -> None:
        alterations.is_slow_to_replace = seconds > _SLOW_SECONDS
        with InAgent():  # so that a stop of an earlier replay is seen to be stale
            control.halting.numbers = count(os.getpid() << 24)
            last_stop.look_out()
        gate.patcher.listen(ticks.ended, guarded(last_stop.look_out))

    run.over.add(on_over)
    errands.setting_out.add(late_join.head_for)
    late_join.arrived.add(on_arrival)
    late_join.forking.add(Warming(index).go_on)
    run.player.turns.is_paused = lambda: control.stop is not None or late_join.is_parked
    ReplayStops(run, hooks, dispatcher, outbox, control, arrivals, run_until)
    dispatcher.handle(Locate, on_locate, On.STOP)
    dispatcher.handle(TryDeed, on_try_deed, On.STOP)
    dispatcher.handle(FindLast, lambda it: find_last(it, index, control, errands), On.STOP)
    return errands
