"""pygame's side of the seam."""

import sys
from collections.abc import Callable
from typing import Any

from ..kit import (
    Canvas,
    Drawing,
    Engine,
    EngineServices,
    Patcher,
    Retry,
    Screenshot,
    box_of_rect,
    gate,
)
from .early_timers import EarlyTimers
from .files import declare_files
from .frames import Frames
from .screenshots import canvas_of
from .silence import silence
from .timing import Timing
from .views import VIEWS
from .window import Window


class Pygame(Engine):
    module = "pygame"
    views = VIEWS
    box = staticmethod(box_of_rect)
    _surfaces: Any = None  # once it is recorded
    _early_timers: EarlyTimers | None = None

    def recognises(self, module: Any) -> bool:
        return "display" in vars(module)

    def install(self, module: Any, services: EngineServices) -> None:
        self._pygame, self._services = module, services
        self._frames = Frames(module, services)
        self.entity_types = (module.sprite.Sprite,)
        self.value_types = (module.Rect, module.Color, module.Vector2, module.Vector3)
        self.value_types += (module.FRect,) if hasattr(module, "FRect") else ()
        groups = ("AbstractGroup", "RenderUpdates", "LayeredUpdates", "LayeredDirty")
        gate.kept_in_dicts(module.sprite.Sprite, [(getattr(module.sprite, name), "draw") for name in groups])
        self.group_types = (module.sprite.AbstractGroup,)

    def members(self, group: Any) -> Any:
        if not issubclass(type(group), self._pygame.sprite.GroupSingle):
            return group.spritedict
        sprite = group._GroupSingle__sprite  # which is in `spritedict` only once that group has drawn it
        return () if sprite is None else (sprite,)

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        from .blits import Blits

        return Blits(self._pygame, self._services, self._frames, patcher)

    def prepare_stops(self) -> None:
        self._timing = Timing(self._pygame, self._services, self._frames)
        self.stopped_window = Window(self._pygame, self._services, self._frames, self._timing.timers)
        if self._pygame.display.get_init():
            self._early_timers = EarlyTimers(self._pygame, self._services, self._frames, self._timing.timers)

    def prepare_replay(self) -> None:
        from .sources import drivers

        self._drivers = drivers
        drivers.choose_drivers()

    def declare_sources(self) -> None:
        from .sources.wiring import declare_all

        declare_files(self._frames)
        self._parts = declare_all(self._pygame, self._services, self._frames)
        self._surfaces = self._parts.surfaces

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import prepare_retry

        prepare_retry(retry, self._pygame, self._frames, self._timing, self._parts)

    def can_fork(self) -> bool:
        return self._drivers.has_no_window()

    def prepare_fork(self) -> None:
        self._drivers.end_threads(self._pygame)

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._frames.picture(part, parts)

    def screenshot(self) -> Screenshot | None:
        return self._frames.screenshot()

    def canvas(self) -> Canvas | None:
        info = self._pygame.display.get_wm_info() if self._frames.surface else {}
        return canvas_of(self._pygame, info.get("window", self._frames.native_handle))

    def freeze(self) -> None:
        self._timing.freeze()

    def thaw(self) -> None:
        self._timing.thaw()

    def hold(self) -> None:
        if self._early_timers:
            self._early_timers.on_stop()
        super().hold()
        self._record_resizes()

    def idle(self) -> None:
        super().idle()
        self._record_resizes()

    def release(self) -> None:
        super().release()
        self._record_resizes()

    def _record_resizes(self) -> None:
        if gate.tape and not gate.is_replay and self._surfaces:
            self._surfaces.record_resizes_in_stop()

    def silence(self) -> Callable[[], object] | None:
        mixer = sys.modules.get("pygame.mixer")
        return silence(mixer) if mixer and mixer.get_init() else None

    def message_box(self, title: str, text: str) -> bool:
        display = self._pygame.display
        if not hasattr(display, "message_box"):  # only pygame-ce has one
            return False
        if (
            gate.is_replay
            or gate.is_catching_up
            or not display.get_init()
            or display.get_driver() in ("dummy", "offscreen")
        ):
            return False
        display.message_box(title, text, "error")
        return True
