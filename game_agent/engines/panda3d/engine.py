"""Panda3D's side of the seam."""

import builtins
import sys
from collections.abc import Callable
from typing import Any

from ..kit import (
    Canvas,
    Drawing,
    Engine,
    EngineServices,
    Group,
    Patcher,
    Retry,
    Screenshot,
    View,
    fields_named,
    gate,
    safely,
)
from .keys import hide_own_keys
from .painter import Painter
from .scene import Scene
from .screenshots import canvas_of, screenshot_of
from .sounds import Sounds
from .window import CLOSED, Window, tell_of_closing

_RENDER_SORT = 50  # of ShowBase's igLoop


def show_base() -> Any:
    return getattr(builtins, "base", None)


def _node_fields(kind: Any, node: Any) -> dict[str, object]:
    if kind.is_empty(node):
        return {}  # the getters assert on an empty path
    fields = fields_named("get_name", "get_pos", "get_hpr", "get_scale", "get_parent")(kind, node)
    return fields | {"children": list(kind.get_children(node))}


def _node_summary(kind: Any, node: Any) -> str:
    if kind.is_empty(node):
        return ""
    return "<{} at {:g}, {:g}, {:g}>".format(kind.__repr__(node), *kind.get_pos(node))


_VECTOR = View(fields_named("x", "y", "z", "length"))
_VIEWS = {
    "panda3d.LVecBase2f": _VECTOR,
    "panda3d.LVecBase3f": _VECTOR,
    "panda3d.NodePath": View(_node_fields, summary=_node_summary),
}


class Panda3D(Engine):
    module = "direct.showbase.ShowBase"
    views = _VIEWS
    y_is_up = True
    pixels_per_unit = 32.0

    def install(self, module: Any, services: EngineServices) -> None:
        self._core = core = sys.modules["panda3d.core"]
        self._services = services
        self._clock = core.ClockObject.getGlobalClock()
        self._tasks = sys.modules["direct.task.TaskManagerGlobal"].taskMgr
        self._painter, self._scene = Painter(core, services), Scene(core)
        self._frozen_at = self._lag = 0.0
        self._window: Window
        self._is_debugged = False
        self._is_rendering = False
        self._sounds: Sounds
        self.entity_types = (core.NodePath,)
        self.value_types = (core.LVecBase2f, core.LVecBase3f, core.LVecBase4f)
        services.wrap(module.ShowBase, "restart", self._restart)
        services.patcher.on_undo(self._remove)
        if show_base():
            self._add_tasks()

    def _restart(self, restart: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
        restart(*args, **kwargs)
        safely(self._add_tasks)

    def _add_tasks(self) -> None:
        self._remove()
        self._tasks.add(self._before_render, "hitstop-overlay", sort=_RENDER_SORT - 1)
        self._tasks.add(self._after_render, "hitstop-tick", sort=_RENDER_SORT + 1, priority=1000)

    def _remove(self) -> None:
        self._tasks.removeTasksMatching("hitstop-*")
        self._painter.remove()

    def _before_render(self, task: Any) -> Any:
        self._is_rendering = True
        self._services.clock.wait_begins()
        safely(self._paint)
        return task.cont

    def _paint(self) -> None:
        if not gate.is_replay and (window := show_base().win):
            self._painter.show(window, self._services.patches(window.getXSize(), window.getYSize()))

    def _after_render(self, task: Any) -> Any:
        self._is_rendering = False
        self._services.clock.wait_ends()
        if self._is_debugged:
            safely(self._window.settle)
            self._catch_up()
        self._services.end_tick()
        self._services.between_ticks()
        return task.cont

    def prepare_stops(self) -> None:
        if not gate.is_replay:  # which has no desktop to answer
            self._window = self.stopped_window = Window(self._core, self._services, show_base)
            self._is_debugged = True
            base = show_base()
            managers = [base.musicManager, *base.sfxManagerList] if base else []
            self._sounds = Sounds(self._core, self._services, [it for it in managers if it and it.isValid()])

    def declare_sources(self) -> None:
        from .sources.picture import Picture
        from .sources.wiring import declare_all

        self._picture = Picture(self._core, self._services, show_base, self._painter.areas)
        self._parts = declare_all(self._core, self._picture)
        if gate.is_replay:
            hide_own_keys(self._services)
            gate.callbacks[CLOSED] = lambda _: tell_of_closing(show_base(), show_base().win)

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import PandaRetry

        PandaRetry(retry, self._core, *self._parts)

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._picture.read(part, parts)

    def screenshot(self) -> Screenshot | None:
        output = getattr(show_base(), "win", None)
        return screenshot_of(output) if output and gate.is_replay else None

    def canvas(self) -> Canvas | None:
        return canvas_of(self._core, getattr(show_base(), "win", None))

    def freeze(self) -> None:
        self._frozen_at = self._clock.getRealTime()

    def thaw(self) -> None:
        if self._frozen_at:
            self._lag += self._clock.getRealTime() - self._frozen_at
            self._clock.setRealTime(self._frozen_at)
            self._catch_up()

    def _catch_up(self) -> None:
        if self._lag and not self._services.clock.is_behind:  # the user has asked for real time
            self._clock.setRealTime(self._clock.getRealTime() + self._lag)
            self._lag = 0.0

    def silence(self) -> Callable[[], object] | None:
        return self._sounds.pause() if self._is_debugged else None

    def hold(self) -> None:
        if not self._is_rendering:  # a stop in a draw callback must not draw
            super().hold()

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        from .drawing import Projection

        return Projection(self._core, show_base, self._scene.bounds)

    def roots(self) -> list[tuple[str, object]]:
        return [("base", show_base())]

    def arrange(self, groups: list[Group]) -> list[Group]:
        return [self._scene.read(base, groups)] if (base := show_base()) else groups
