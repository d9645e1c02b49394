"""Kivy's side of the seam."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..kit import Box, Canvas, Drawing, Engine, EngineServices, Group, Patcher, Retry, Screenshot, gate
from .sdl import desktop_canvas
from .views import VIEWS

if TYPE_CHECKING:
    from .clock import GameTime
    from .window import Window


class Kivy(Engine):
    module = "kivy"
    views = VIEWS
    console_handlers = ("kivy.logger.ConsoleHandler",)
    y_is_up = True

    def recognises(self, module: Any) -> bool:
        return "kivy_options" in vars(module)

    def lacks(self, module: Any) -> str | None:
        version = str(module.__version__)
        is_known = version.startswith("2.") and not version.startswith(("2.0.", "2.1."))
        return None if is_known else f"Kivy {version} is not supported: Hitstop needs 2.2 or 2.3"

    def install(self, module: Any, services: EngineServices) -> None:
        from .frames import Frames

        self._services = services
        self._frames = Frames(services)
        self._time: GameTime | None = None
        self._window: Window | None = None  # a replay's is hidden, and has no user
        services.after_import("kivy.uix.widget", lambda it: self._know(it.Widget))
        services.after_import("kivy.graphics.vertex_instructions", lambda it: self._know(it.Rectangle))

    def _know(self, kind: type) -> None:
        self.entity_types += (kind,)

    def prepare_stops(self) -> None:
        from .window import Window

        self._use_game_time()
        self._window = self.stopped_window = None if gate.is_replay else Window(self._services)

    def _use_game_time(self) -> "GameTime":
        from .clock import GameTime

        self._time = self._time or GameTime(self._services)
        return self._time

    def declare_sources(self) -> None:
        from .sources.wiring import declare

        declare(self._use_game_time())

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import KivyRetry

        if self._window:
            KivyRetry(retry, self._window)

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._frames.band

    def reader_of(self, kind: type) -> Callable[[Any], Iterable[object]] | None:
        from .widgets import reader_of_properties

        return reader_of_properties(kind)

    def screenshot(self) -> Screenshot | None:
        return self._frames.screenshot() if gate.is_replay else None

    def canvas(self) -> Canvas | None:
        return desktop_canvas()

    def silence(self) -> Callable[[], object] | None:
        from .mixer import pause

        return pause()

    def roots(self) -> Iterable[tuple[str, object]]:
        module = sys.modules.get("kivy.app")
        return [("app", app)] if module and (app := module.App._running_app) is not None else []

    def box(self, entity: Any) -> Box:
        from .widgets import box_of

        return box_of(entity)

    def arrange(self, groups: list[Group]) -> list[Group]:
        from .widgets import with_tree

        return with_tree(groups)

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        from .widgets import WidgetTree

        return WidgetTree()
