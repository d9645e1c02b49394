"""raylib's side of the seam. Both of its spellings, `pyray` and `raylib`, call the same C functions."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..kit import (
    CDATA,
    Canvas,
    CffiLibrary,
    Engine,
    EngineServices,
    Patcher,
    Retry,
    Screenshot,
    cdata_view,
    gate,
    is_owning,
    numbers_in,
)
from .images import image_view

if TYPE_CHECKING:
    from .clock import Clock
    from .sound import Sound
    from .window import Window


class Raylib(Engine):
    module = "raylib"
    views = {CDATA: cdata_view, "struct Image": image_view}  # noqa: RUF012

    def recognises(self, module: Any) -> bool:
        return "rl" in vars(module) and "ffi" in vars(module)

    def lacks(self, module: Any) -> str | None:
        if getattr(module, "RAYLIB_VERSION_MAJOR", 0) != 6:
            return f"raylib {getattr(module, '__version__', '')} is not supported: Hitstop needs raylib 6"
        if not hasattr(module.rl, "glfwPollEvents"):
            return "this build of raylib is not supported: Hitstop needs the usual one, on GLFW"
        return None

    def install(self, module: Any, services: EngineServices) -> None:
        from .frames import Frames

        self._module, self._services = module, services
        self._library = CffiLibrary("raylib", module.ffi, module.rl, services.patcher)
        self._frames = Frames(self._library, services)
        self._sound: Sound | None = None
        self._spread(services.patcher)

    def _spread(self, patcher: Patcher) -> None:
        """Both modules hold the functions themselves, and pyray does so in a closure."""
        patcher.catch_up_in(self._module)
        for wrapper in list(vars(sys.modules.get("pyray", sys)).values()):
            names = getattr(getattr(wrapper, "__code__", None), "co_freevars", ())
            if "original_func" in names:
                cell = wrapper.__closure__[names.index("original_func")]
                cell.cell_contents = getattr(self._library.functions, cell.cell_contents.__name__)

    @cached_property
    def _window(self) -> "Window":
        from .window import Window

        return Window(self._library, self._services, self._frames)

    @cached_property
    def _clock(self) -> "Clock":
        from .clock import Clock

        return Clock(self._library, self._services, self._frames)

    def prepare_stops(self) -> None:
        from .sound import Sound

        if not gate.is_replay:
            self._sound = Sound(self._library, self._services)
            self.stopped_window, _ = self._window, self._clock  # each makes its patches
            self._spread(self._services.patcher)

    def declare_sources(self) -> None:
        from .sources import files, sound, tables
        from .sources.input import Input
        from .sources.pictures import Pictures

        self._input = Input(self._library, self._window, self._frames)
        self._frames.read_picture = Pictures(self._library, self._services, self._frames).read
        for part in (tables, files, sound):
            part.declare(self._library)
        self._spread(self._services.patcher)
        self._spread(gate.patcher)

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import RaylibRetry

        if self._sound:
            RaylibRetry(
                retry, self._library, self._frames, self._window, self._input, self._clock, self._sound
            )
            self._spread(retry.patcher)

    def reader_of(self, kind: type) -> Callable[[Any], Iterable[object]] | None:
        return numbers_in if is_owning(kind) else None

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._frames.picture

    def screenshot(self) -> Screenshot | None:
        return self._frames.screenshot() if gate.is_replay else None

    def canvas(self) -> Canvas | None:
        return self._window.canvas() if self.stopped_window else None

    def thaw(self) -> None:
        if self.stopped_window:
            self._clock.follow_game_time()

    def silence(self) -> Callable[[], object] | None:
        return self._sound.pause() if self._sound else None
