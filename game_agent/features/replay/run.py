"""What a recorded run and a replayed one share: the gate's sources, the ticks, and the exit."""

import atexit
from functools import partial
from threading import get_ident

from ...engines.registry import engines
from ...runtime.cpython.untraced import untraced
from ...runtime.faults import safely
from ...runtime.game_modules import GameModules
from ...runtime.threads import InAgent
from ...world.callers import Callers
from ...world.game_code import GameCode
from ...world.gate import gate
from ...world.source import Nature, Source
from ...world.sources import chance, clocks, outside, threads
from ...world.sources.addresses import Addresses
from ...world.sources.signals import signals
from ...world.tape import Lane, Tape
from ...world.ticks import ticks
from .checking.checks import Checks
from .checking.unfilled import unfilled
from .collector import Collector
from .recorder import Recorder
from .signal_places import SignalPlaces
from .surroundings.recorded import RecordedSurroundings
from .turns import MAIN
from .weak_containers import WEAK_NOTE, WeakContainers

TICK = "the end of a tick"
EXIT = "the game's exit"


class Run:
    """Made after the agent, so that the gate stands in front of game time and records what the game sees."""

    def __init__(self, tape: Tape, game_modules: GameModules) -> None:
        self._tape, self._game_modules = tape, game_modules
        self.checks = Checks(game_modules, tape.is_replay, lambda: tape.upcoming(TICK))
        self._tick = Source(TICK, Nature.ORDER, load=self._compare)
        self._exit = Source(EXIT, Nature.ORDER, load=self._compare)

    def start(self) -> None:
        patcher = gate.patcher
        gate.callers = Callers(self._game_modules.acts_for_game)
        gate.tape = self._tape
        if self._tape.is_replay:
            from .guard import install_guard

            install_guard(patcher)
        addresses, code = Addresses(self._game_modules), GameCode(self._game_modules)
        code.loading.add(addresses.on_loading)
        code.loading.add(unfilled.on_loading)
        weak = WeakContainers(self._game_modules)
        code.loading.add(weak.on_loading)
        self._hear_doubts(code, weak)
        code.listen(patcher)
        for part in (clocks, chance, outside, addresses, threads):
            part.declare()
        self._declare_surroundings()
        self._place_signals()
        engines.start_recording(self._game_modules)
        patcher.catch_up_everywhere()
        patcher.replace(engines.services, "picture_due", self.checks.picture_due)
        self.checks.start()
        patcher.replace(ticks, "announce", self._on_tick)
        Collector(weak).listen()
        patcher.on_immediate_exit(lambda _: self._on_exit())
        atexit.register(self._on_exit)  # the game's own handlers come later, and so run before it
        gate.lanes = {get_ident(): Lane(MAIN)}
        gate.idents.add(get_ident())
        chance.seed_shared_generator()

    def stop(self) -> None:
        if gate.tape is self._tape:
            gate.tape = None
            gate.patcher.undo()

    def on_exit(self) -> None:
        """After the exit has been recorded or replayed."""

    def _hear_doubts(self, code: GameCode, weak: WeakContainers) -> None:
        weak.changed.add(partial(self._tape.note, WEAK_NOTE))

    def _declare_surroundings(self) -> None:
        if isinstance(self._tape, Recorder):
            RecordedSurroundings(self._tape, self._game_modules).declare()
        else:
            from .surroundings.replayed import ReplayedSurroundings

            ReplayedSurroundings.current.declare(self._tape, self._game_modules.project)

    def _place_signals(self) -> None:
        if self._tape.is_test:  # it runs each handler at its tick's end
            return
        places = SignalPlaces(self._tape, self._game_modules, self.checks.printed)
        if self._tape.is_replay:
            from .signal_playing import SignalPlaying

            SignalPlaying(places)
        else:
            gate.patcher.replace(signals, "place_of", places.describe)

    def _on_tick(self) -> None:
        gate.read(self._tick, self._take_check)
        self._tape.ticks_ended = ticks.count
        gate.aside(ticks.ended)

    def _on_exit(self) -> None:
        if gate.tape is self._tape:
            gate.read(self._exit, self._take_check, is_last=True)
            self.on_exit()

    def _take_check(self, *, is_last: bool = False) -> object:
        parts = 0 if is_last else self.checks.parts_of_this_tick()
        if not (parts or is_last):
            return None
        if lane := gate.lanes.get(get_ident()):
            lane.is_calling = False  # a signal's handler has to wait, or it might run after the digest
        with InAgent():
            return safely(self.checks.take, parts)

    def _compare(self, recorded: object, *args: object, **kwargs: object) -> None:
        if recorded is not None:
            with InAgent():
                difference = untraced(self.checks.compare, recorded, self._tape.is_alone)
            if difference:
                self._tape.give_up(difference)
