"""The engines that the game has imported, and all that they may call. It needs no host."""

import traceback
from collections.abc import Callable, Sequence
from functools import cached_property
from threading import get_ident, main_thread
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from ..console import say
from ..hooks import Hook
from ..imports import ImportWatch
from ..patching import Patcher
from .clock import GameClock
from .counter import ticks
from .engines import BUILT_IN, built_in
from .ownership import Ownership
from .seam import Engine

if TYPE_CHECKING:
    from .canvas import Patch
    from .overlay import Overlay

_Result = TypeVar("_Result")


class Stage:
    def __init__(self) -> None:
        self.engines: list[Engine] = []
        self.clock = GameClock()
        self.patcher = Patcher()
        self.overlay: Overlay | None = None  # until somebody wants one
        self.is_used_by_game = False  # so it outlives a debugger
        self.keys: tuple[str, ...] = ()  # the names of the debugger's keys, such as "f9"
        self.key_pressed: Hook[[str]] = Hook()
        self.between_ticks: Hook[[]] = Hook()  # for an engine whose loop can turn without the game's code
        self.thread = main_thread().ident  # that draws
        self.size = (0, 0)  # of the window, as last drawn
        self._imports = ImportWatch()
        self._is_started = self._is_debugged = False
        self._broken: list[object] = []

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership()

    # What engines call.

    def end_tick(self) -> None:
        self.thread = get_ident()
        ticks.end_tick(by_engine=True)

    def patches(self, width: int, height: int) -> "Sequence[Patch]":
        """The pictures to draw over this frame. One that has not changed is the same object."""
        self.size = width, height
        return (self.overlay and self.safely(self.overlay.patches, width, height)) or ()

    def instances(self, kind: type) -> list[Any]:
        """Those that the game's variables lead to."""
        return self.show_overlay().minimap.surveyor.finder.instances(kind)

    def wrap(self, owner: object, name: str, around: Callable[..., Any]) -> None:
        self.patcher.wrap(owner, name, around)

    def after_import(self, name: str, listener: Callable[[Any], object]) -> None:
        def tell(module: object) -> None:
            self.safely(lambda: listener(module))
            self.safely(self.patcher.catch_up, self.ownership)

        self._imports.after(name, tell)

    def safely(self, function: Callable[..., _Result], *arguments: object) -> _Result | None:
        """A fault costs the game one message, and us that one function."""
        if self._broken and function in self._broken:
            return None
        try:
            return function(*arguments)
        except RecursionError:
            return None
        except Exception:
            self._broken.append(function)
            name = getattr(function, "__qualname__", function)
            say(f"a fault in {name}, which is now off; the game runs on\n{traceback.format_exc()}")
            return None

    # Its life.

    def start(self) -> None:
        if not self._is_started:
            self._is_started = True
            for name in BUILT_IN:
                self.after_import(name, self._install_built_in)

    def add(self, engine: Engine) -> None:
        self.after_import(engine.module, lambda module: self._install(engine, module))

    def _install_built_in(self, module: ModuleType) -> None:
        if BUILT_IN[module.__name__] in vars(module):
            self._install(built_in(module.__name__), module)

    def _install(self, engine: Engine, module: object) -> None:
        engine.install(module, self)
        self.engines.append(engine)
        if self._is_debugged:
            self.safely(engine.prepare_stops)

    def start_debugging(self, ownership: Ownership) -> None:
        self.ownership = ownership
        if not self._is_debugged:
            self._is_debugged = True
            self.clock.install(self.patcher, ownership)
            self.tell(lambda engine: engine.prepare_stops)
            self.start()
            self.safely(self.patcher.catch_up, ownership)

    def stop_debugging(self) -> None:
        """A clock that is behind has to stay, or the game would see all its stops at once."""
        if not self.is_used_by_game and not self.clock.is_behind:
            self._imports.close()
            self.patcher.undo()
            self.engines.clear()
            self._is_started = self._is_debugged = False

    def tell(self, method: Callable[[Engine], Callable[[], _Result]]) -> list[_Result | None]:
        return [self.safely(method(engine)) for engine in self.engines]

    def show_overlay(self) -> "Overlay":
        if not self.overlay:
            from .overlay import Overlay

            self.overlay = Overlay(self)
        return self.overlay


stage = Stage()
