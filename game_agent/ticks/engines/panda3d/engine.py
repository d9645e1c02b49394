"""Panda3D's side of the seam."""

import builtins
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...finding import Group
from ...seam import Engine
from .painter import Painter
from .scene import Scene
from .window import Window

if TYPE_CHECKING:
    from ...stage import Stage

_RENDER_SORT = 50  # of ShowBase's igLoop


def show_base() -> Any:
    return getattr(builtins, "base", None)


class Panda3D(Engine):
    y_is_up = True
    pixels_per_unit = 32.0

    def install(self, module: Any, stage: "Stage") -> None:
        self._core = core = sys.modules["panda3d.core"]
        self._stage = stage
        self._clock = core.ClockObject.getGlobalClock()
        self._tasks = sys.modules["direct.task.TaskManagerGlobal"].taskMgr
        self._painter, self._scene = Painter(core), Scene(core)
        self._frozen_at = 0.0
        self._is_rendering = False
        self.entity_types = (core.NodePath,)
        stage.wrap(module.ShowBase, "restart", self._restart)
        stage.patcher.on_undo(self._remove)
        if show_base():
            self._add_tasks()

    def _restart(self, restart: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
        restart(*args, **kwargs)
        self._stage.safely(self._add_tasks)

    def _add_tasks(self) -> None:
        self._remove()
        self._tasks.add(self._before_render, "hitstop-overlay", sort=_RENDER_SORT - 1)
        self._tasks.add(self._after_render, "hitstop-tick", sort=_RENDER_SORT + 1, priority=1000)

    def _remove(self) -> None:
        self._tasks.removeTasksMatching("hitstop-*")
        self._painter.remove()

    def _before_render(self, task: Any) -> Any:
        self._is_rendering = True
        self._stage.clock.wait_begins()
        self._stage.safely(self._paint)
        return task.cont

    def _paint(self) -> None:
        if window := show_base().win:
            self._painter.show(window, self._stage.patches(window.getXSize(), window.getYSize()))

    def _after_render(self, task: Any) -> Any:
        self._is_rendering = False
        self._stage.clock.wait_ends()
        self._stage.end_tick()
        self._stage.between_ticks()
        return task.cont

    def prepare_stops(self) -> None:
        self._window = Window(self._core, self._stage)

    def freeze(self) -> None:
        self._frozen_at = self._clock.getRealTime()

    def thaw(self) -> None:
        if self._frozen_at:
            self._clock.setRealTime(self._frozen_at)

    def silence(self) -> Callable[[], object] | None:
        """An inactive manager ends its sounds, so those that we can find are stopped and restarted here."""
        if not (base := show_base()):
            return None
        found = self._stage.instances(self._core.AudioSound)
        sounds = [(each, each.getTime()) for each in found if each.status() == each.PLAYING]
        managers = [each for each in (base.musicManager, *base.sfxManagerList) if each and each.getActive()]
        for sound, _ in sounds:
            sound.stop()
        for manager in managers:
            manager.setActive(False)

        def resume() -> None:
            for manager in managers:
                manager.setActive(True)
            for sound, time in sounds:
                sound.setTime(time)
                sound.play()

        return resume

    def hold(self) -> None:
        if (base := show_base()) and not self._is_rendering:  # a stop in a draw callback must not draw
            self._window.hold(base)

    def idle(self) -> None:
        self._window.idle()

    def release(self) -> None:
        self._window.release()

    def roots(self) -> list[tuple[str, object]]:
        return [("base", show_base())]

    def arrange(self, groups: list[Group]) -> list[Group]:
        return [self._scene.read(base, groups)] if (base := show_base()) else groups
