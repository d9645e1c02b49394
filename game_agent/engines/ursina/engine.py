"""Ursina. Its window, clock, input and sound are Panda3D's, so it adds its entities."""

import builtins
import sys
from collections.abc import Callable
from typing import Any

from ..kit import Drawing, Engine, EngineServices, Group, Patcher
from .scene import Scene
from .views import VIEWS

_OWN_RELOAD = (
    "Ursina's own reload has run the script again as a text with no file, so breakpoints, steps and "
    "`reload` miss that copy; `restart` ends it, and Hitstop's `reload` keeps them working"
)


class Ursina(Engine):
    module = "ursina"
    builds_on = "direct.showbase.ShowBase"
    views = VIEWS
    y_is_up = True

    def recognises(self, module: Any) -> bool:
        return "Ursina" in vars(module)

    def install(self, module: Any, services: EngineServices) -> None:
        self._ursina, self._services = module, services
        self._core = sys.modules["panda3d.core"]
        self._scene = Scene(module, self._core)
        services.wrap(type(module.window), "make_editor_gui", self._make_tools)

    def _make_tools(self, make: Callable[[Any], None], window: Any) -> None:
        make(window)
        self._scene.note_tools()

    def prepare_stops(self) -> None:
        def reload_code(plain: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            self._services.explain(_OWN_RELOAD)
            return plain(*args, **kwargs)

        self._services.after_import(
            "ursina.prefabs.hot_reloader",
            lambda it: self._services.wrap(it.HotReloader, "reload_code", reload_code),
        )

    def roots(self) -> list[tuple[str, object]]:
        return [("scene", self._ursina.scene)]

    def arrange(self, groups: list[Group]) -> list[Group]:
        return self._scene.read(groups)

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        from ..panda3d.drawing import Projection

        projection = Projection(self._core, lambda: getattr(builtins, "base", None), self._scene.bounds)
        projection.limits = frozenset({"`pick` and `boxes` follow Ursina's scene, and not `camera.ui`"})
        return projection
