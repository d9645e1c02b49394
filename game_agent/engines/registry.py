"""The engines that Hitstop knows, each installed once the game has imported it. None of it needs a host."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import partial
from threading import get_ident
from typing import TypeVar

from ..runtime import faults
from ..runtime.blame import pass_on_warnings
from ..runtime.errors import describe_error
from ..runtime.game_modules import GameModules
from ..runtime.hooks import Hook
from ..runtime.limits import explain
from ..runtime.patcher import Patcher, guarding_listeners
from ..runtime.private_imports import private_imports
from ..runtime.settings import settings
from ..runtime.threads import InAgent
from ..world.gate import gate
from . import built_in, outside
from .base import Engine
from .novelty import is_in_recording
from .services import EngineServices
from .views import views

_Result = TypeVar("_Result")


class Engines:
    def __init__(self) -> None:
        self.services = EngineServices()
        self.installed: list[Engine] = []
        self.engine_installed: Hook[[Engine]] = Hook()
        self._known: list[Engine] = []
        self._loaded: set[str] = set()  # the folders of the built-in ones
        self._patches: dict[int, Patcher] = {}  # by the engine's identity
        self._failed: set[int] = set()  # the same
        self._refusal = ""  # why one that the game has imported is not installed
        self._is_started = self._is_debugged = self._has_outside = False
        self.services.clock.froze.add(lambda: self.tell(lambda engine: engine.freeze))
        self.services.clock.thawed.add(lambda: self.tell(lambda engine: engine.thaw))

    def use(self) -> None:
        """For what a game calls itself, which goes on working after a debugger has left."""
        self.services.has_to_stay = True
        self._start()
        self.add_outside()

    def add_outside(self) -> None:
        """Once, and after a recording has begun, which then holds their list and the project's own."""
        if self._has_outside:
            return
        self._has_outside = True
        for entry in faults.safely(outside.entries) or ():
            try:
                with InAgent():
                    engine = outside.load(entry)
            except outside.BadEntry as error:
                if not gate.is_catching_up:  # the run that is retried has said it
                    explain(str(error))
            else:
                self.add(engine)

    def add(self, engine: Engine) -> None:
        if any(type(each) is type(engine) and each.module == engine.module for each in self._known):
            return  # the game adds one that the settings name too
        views.update(engine.views)
        self._known.append(engine)
        if gate.is_replay:
            faults.safely(engine.prepare_replay)
        self.services.after_import(engine.module, partial(self._install, engine))

    def tell(self, method: Callable[[Engine], Callable[[], _Result]]) -> list[_Result | None]:
        return [faults.safely(method(engine)) for engine in self.installed]

    def outermost(self) -> list[Engine]:
        """Those on which no other builds."""
        below = {engine.builds_on for engine in self.installed}
        return [engine for engine in self.installed if engine.module not in below]

    def is_console_handler(self, handler: object) -> bool:
        name = f"{type(handler).__module__}.{type(handler).__qualname__}"
        return any(name in engine.console_handlers for engine in self._known)

    def packages_that_fork(self) -> list[str]:
        return [engine.module.partition(".")[0] for engine in self._known if faults.safely(engine.can_fork)]

    def prepare_fork(self) -> bool:
        """False if an engine would not survive one."""
        if can_fork := all(self.tell(lambda engine: engine.can_fork)):
            self.tell(lambda engine: engine.prepare_fork)
        return can_fork

    def show_message_box(self, title: str, text: str) -> bool:
        """Waits for the user. False where no engine has a native box, or there is no screen."""
        engines = self.installed if self.services.may_call_window() else []
        return any(faults.safely(engine.message_box, title, text) for engine in engines)

    def start_debugging(self, game_modules: GameModules, use_game_time: Callable[..., None]) -> None:
        """`use_game_time` is passed in, because it imports `socket`, which a game with no host is spared."""
        services = self.services
        services.game_modules = game_modules
        if not self._is_debugged:
            self._is_debugged = True
            use_game_time(services.patcher, services.clock, services.waits)
            for engine in list(self.installed):
                self._set_up(engine, engine.prepare_stops)
            self._start()
            faults.safely(services.patcher.catch_up, game_modules)

    def start_recording(self, game_modules: GameModules) -> None:
        """Or replaying. The gate has its tape by now."""
        self.services.game_modules = game_modules
        if gate.tape and self._refusal:
            gate.tape.give_up(self._refusal)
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
            self._loaded.clear()
            self._patches.clear()
            self._failed.clear()
            self._is_started = self._is_debugged = self._has_outside = False

    def _start(self) -> None:
        if not self._is_started:
            self._is_started = True
            pass_on_warnings(self.services.patcher)
            for package, folder in built_in.PACKAGES.items():
                self.services.patcher.before_import(package, partial(self._load, folder))

    def _load(self, folder: str) -> None:
        if folder not in self._loaded:
            self._loaded.add(folder)
            if _replays_unhooked(folder):
                return
            with private_imports():
                loaded = built_in.load(folder)
            for engine in loaded:
                self.add(engine)

    def _install(self, engine: Engine, module: object) -> None:
        def install() -> None:
            if lack := engine.lacks(module):
                raise _Unsupported(lack)
            engine.install(module, self.services)
            self.installed.append(engine)
            if self._is_debugged:
                engine.prepare_stops()

        if engine.recognises(module) and self._set_up(engine, install):
            self._declare_sources(engine)
            self.engine_installed(engine)

    def _set_up(self, engine: Engine, step: Callable[[], object]) -> bool:
        """If the step fails, nothing of the engine stays. Half an engine would give wrong answers."""
        if id(engine) in self._failed:
            return False
        patches = self._patches.setdefault(id(engine), Patcher())
        errors: list[Exception | None] = []  # also of its listeners to modules that are there already
        within = [get_ident()]

        def guard(listener: Callable[[], object]) -> None:
            if get_ident() in within:
                with guarding_listeners(guard):
                    errors.append(_error_of(listener))
            else:
                self._set_up(engine, listener)

        try:
            with self.services.patcher.gathering(patches):
                guard(step)
        finally:
            within.clear()
        error = next(filter(None, errors), None)
        errors.clear()
        if error:
            self._failed.add(id(engine))
            patches.undo()
            self.installed[:] = [each for each in self.installed if each is not engine]
            why = str(error) if isinstance(error, _Unsupported) else _cannot("be hooked", engine, error)
            self._refusal = why
            explain(f"{why}; the game runs on without that engine's ticks, overlay and entities")
            if gate.tape:
                gate.tape.give_up(why)
        return not error

    def _declare_sources(self, engine: Engine) -> None:
        def declare() -> None:
            engine.declare_sources()
            if gate.retry and gate.is_catching_up:
                engine.prepare_retry(gate.retry)

        def guard(step: Callable[[], object]) -> None:
            with guarding_listeners(guard):
                if (error := _error_of(step)) and gate.tape:
                    gate.tape.give_up(_cannot("be recorded", engine, error))

        if gate.tape:
            guard(declare)


class _Unsupported(Exception):
    """With the reason that `Engine.lacks` has given."""


def _replays_unhooked(folder: str) -> bool:
    """As its recording was made. Native code runs that way only if the user allows it."""
    if folder not in built_in.HOOKED_LATER or is_in_recording(folder):
        return False
    with InAgent():
        return not built_in.HOOKED_LATER[folder] or settings.allows_native(folder)


def _error_of(step: Callable[[], object]) -> Exception | None:
    errors = []

    def run() -> None:
        try:
            step()
        except Exception as error:
            errors.append(error)
            raise  # one from a signal handler is the game's

    faults.attempt(run)
    return errors.pop() if errors else None


def _cannot(what: str, engine: Engine, error: Exception) -> str:
    """One line. It names the last place in the engine's own code, for whoever wrote that."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    folder = os.path.dirname(getattr(sys.modules.get(type(engine).__module__), "__file__", None) or "")
    file, line = ([place for place in places if place[0].startswith(folder)] or places)[-1]
    cause = f"{describe_error(error).splitlines()[0]}, at {os.path.basename(file)}:{line}"
    return f"this version of {engine.module.partition('.')[0]} cannot {what} ({cause})"


engines = Engines()


def add_engine(engine: Engine) -> None:
    """Teach Hitstop an engine. It is installed once `engine.module` has been imported."""
    if not isinstance(engine, Engine) or not engine.module:
        raise TypeError(f"add_engine takes an instance of Engine whose `module` is set, not {engine!r}")
    engines.use()
    engines.add(engine)
    if gate.tape:  # the game may have imported its sources by name
        faults.safely(gate.patcher.catch_up, engines.services.game_modules)
