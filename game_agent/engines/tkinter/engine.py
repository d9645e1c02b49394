"""Tkinter's side of the seam."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..kit import Box, Canvas, Engine, EngineServices, Group, Retry, explain, gate
from .commands import Commands
from .frames import Frames
from .interpreters import Call, interpreters
from .scene import box_of_turtle, with_canvases
from .timers import Timers
from .views import VIEWS
from .window import Window

if TYPE_CHECKING:
    from .sources.calls import Calls

_NO_PICTURE = "the past has no picture on Tk, which draws only in a window that is shown"


class Tkinter(Engine):
    module = "tkinter"
    views = VIEWS

    def recognises(self, module: Any) -> bool:
        return "_tkinter" in vars(module) and "Misc" in vars(module)

    def install(self, module: Any, services: EngineServices) -> None:
        self._tkinter, self._services = module, services
        interpreters.start(module, services.patcher)
        self._timers = Timers(module, services)
        self._commands = Commands(module, services, self._timers)
        self._frames = Frames(module, services, self._commands, self._timers)
        self._window: Window | None = None  # a replay's are never shown
        self._calls: Calls | None = None
        services.wrap(module.Canvas, "__init__", self._on_canvas)  # turtle may be halfway through its import
        self._know_turtles()

    def _on_canvas(self, make: Call, /, *args: Any, **kwargs: Any) -> None:
        self._know_turtles()
        make(*args, **kwargs)

    def _know_turtles(self) -> None:
        if kind := getattr(sys.modules.get("turtle"), "RawTurtle", None):
            self.entity_types, self.y_is_up = (kind,), True

    def prepare_stops(self) -> None:
        if not gate.is_replay:
            self._window = self.stopped_window = Window(self._services, self._commands, self._frames)

    def declare_sources(self) -> None:
        from .sources.callbacks import Callbacks
        from .sources.calls import Calls

        self._calls = Calls(self._tkinter)
        self._callbacks = Callbacks(self._tkinter, self._commands, self._frames, self._calls, self._timers)

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import TkRetry

        if self._window and self._calls:
            TkRetry(retry, self._calls, self._callbacks, self._frames, self._timers, self._window)

    def picture(self, part: int, parts: int) -> bytes | None:
        """A window that is never shown has no pixels, so what the game has told Tk to draw stands in."""
        return str(self._calls.digest).encode() if self._calls and self._frames.has_ticked else None

    def screenshot(self) -> None:
        if gate.is_replay and self._frames.is_the_game:
            explain(_NO_PICTURE)

    def canvas(self) -> Canvas | None:
        return self._window.canvas() if self._window else None

    def roots(self) -> Iterable[tuple[str, object]]:
        root = getattr(self._tkinter, "_default_root", None)
        return [] if root is None else [("root", root)]

    def box(self, entity: Any) -> Box:
        return box_of_turtle(entity)

    def arrange(self, groups: list[Group]) -> list[Group]:
        if not self._frames.has_ticked and not self._frames.is_alone:
            return groups
        return with_canvases(groups, sys.modules.get("turtle") if self.entity_types else None)
