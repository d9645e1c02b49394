"""The engines that Hitstop knows, each installed once the game has imported it. None of it needs a host."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ..runtime import faults
from ..runtime.blame import pass_on_warnings
from ..runtime.errors import traceback_text
from ..runtime.game_modules import GameModules
from ..runtime.hooks import Hook
from ..world.gate import gate
from .arcade.engine import Arcade
from .base import Engine
from .kivy.engine import Kivy
from .panda3d.engine import Panda3D
from .panda3d.without_show_base import Panda3DWithoutShowBase
from .pgzero.engine import PygameZero
from .pygame.engine import Pygame
from .pyglet.engine import Pyglet
from .pyxel.engine import Pyxel
from .raylib.engine import Raylib
from .services import EngineServices
from .tcod.engine import Tcod
from .tkinter.engine import Tkinter
from .ursina.engine import Ursina
from .views import views

_Result = TypeVar("_Result")
_BUILT_IN = (
    Pygame,
    Pyglet,
    Arcade,
    Panda3D,
    Panda3DWithoutShowBase,
    PygameZero,
    Ursina,
    Raylib,
    Pyxel,
    Tcod,
    Kivy,
    Tkinter,
)


class Engines:
    def __init__(self) -> None:
        self.services = EngineServices()
        self.installed: list[Engine] = []
        self.engine_installed: Hook[[Engine]] = Hook()
        self._known: list[Engine] = []
        self._is_started = self._is_debugged = False
        self.services.clock.froze.add(lambda: self.tell(lambda engine: engine.freeze))
        self.services.clock.thawed.add(lambda: self.tell(lambda engine: engine.thaw))

    def use(self) -> None:
        """For what a game calls itself, which goes on working after a debugger has left."""
        self.services.has_to_stay = True
        self._start()

    def add(self, engine: Engine) -> None:
        views.update(engine.views)
        self._known.append(engine)
        if gate.is_replay:
            faults.safely(engine.prepare_replay)
        self.services.after_import(engine.module, partial(self._install, engine))

    def tell(self, method: Callable[[Engine], Callable[[], _Result]]) -> list[_Result | None]:
        return [faults.safely(method(engine)) for engine in self.installed]

    def packages_that_fork(self) -> list[str]:
        return [engine.module.partition(".")[0] for engine in self._known if faults.safely(engine.can_fork)]

    def prepare_fork(self) -> bool:
        """False if an engine would not survive one."""
        if can_fork := all(self.tell(lambda engine: engine.can_fork)):
            self.tell(lambda engine: engine.prepare_fork)
        return can_fork

    def show_message_box(self, title: str, text: str) -> bool:
        """Waits for the user. False where no engine has a native box, or there is no screen."""
        return any(faults.safely(engine.message_box, title, text) for engine in self.installed)

    def start_debugging(self, game_modules: GameModules, use_game_time: Callable[..., None]) -> None:
        """`use_game_time` is passed in, because it imports `socket`, which a game with no host is spared."""
        services = self.services
        services.game_modules = game_modules
        if not self._is_debugged:
            self._is_debugged = True
            use_game_time(services.patcher, services.clock, services.waits)
            self.tell(lambda engine: engine.prepare_stops)
            self._start()
            faults.safely(services.patcher.catch_up, game_modules)

    def start_recording(self, game_modules: GameModules) -> None:
        """Or replaying. The gate has its tape by now."""
        self.services.game_modules = game_modules
        for engine in self._known if gate.is_replay else ():
            faults.safely(engine.prepare_replay)
        for engine in self.installed:
            self._declare_sources(engine)
        self._start()

    def stop_debugging(self) -> None:
        """After a stop all has to stay, or the game would see its stops at once, and lose held input."""
        clock = self.services.clock
        if not (self.services.has_to_stay or clock.is_behind or clock.was_held):
            self.services.patcher.undo()
            self.installed.clear()
            self._known.clear()
            self._is_started = self._is_debugged = False

    def _start(self) -> None:
        if not self._is_started:
            self._is_started = True
            pass_on_warnings(self.services.patcher)
            for kind in _BUILT_IN:
                self.add(kind())

    def _install(self, engine: Engine, module: object) -> None:
        if engine.recognises(module):
            engine.install(module, self.services)
            self.installed.append(engine)
            if self._is_debugged:
                faults.safely(engine.prepare_stops)
            self._declare_sources(engine)
            self.engine_installed(engine)

    def _declare_sources(self, engine: Engine) -> None:
        if tape := gate.tape:
            try:
                engine.declare_sources()
                if gate.retry and gate.is_catching_up:
                    engine.prepare_retry(gate.retry)
            except Exception as error:
                tape.give_up(f"{type(engine).__name__} cannot declare its sources\n{traceback_text(error)}")


engines = Engines()


def add_engine(engine: Engine) -> None:
    """Teach Hitstop an engine. It is installed once `engine.module` has been imported."""
    if not isinstance(engine, Engine) or not engine.module:
        raise TypeError(f"add_engine takes an instance of Engine whose `module` is set, not {engine!r}")
    engines.use()
    engines.add(engine)
    if gate.tape:  # the game may have imported its sources by name
        faults.safely(gate.patcher.catch_up, engines.services.game_modules)
