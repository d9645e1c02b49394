"""tcod's side of the seam. It is hooked below its Python, at the C functions of libtcod and SDL 3."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..kit import CDATA, Canvas, CffiLibrary, Engine, EngineServices, Retry, Screenshot, cdata_view, gate
from .consoles import checksum_of, console_view

if TYPE_CHECKING:
    from .clock import Clock
    from .events import Events
    from .sound import Sound


class Tcod(Engine):
    module = "tcod"
    views = {CDATA: cdata_view, "tcod.Console": console_view}  # noqa: RUF012

    def recognises(self, module: Any) -> bool:
        return "lib" in vars(module) and "ffi" in vars(module)

    def lacks(self, module: Any) -> str | None:
        if not hasattr(module.lib, "SDL_GetTicksNS"):
            return f"tcod {module.__version__} is too old: Hitstop needs 19 or later, which is on SDL 3"
        return None

    def install(self, module: Any, services: EngineServices) -> None:
        from .frames import Frames

        self._module, self._services = module, services
        self._library = CffiLibrary("tcod", module.ffi, module.lib, services.patcher)
        self._frames = Frames(self._library, services)
        self._sound: Sound | None = None

    @cached_property
    def _clock(self) -> "Clock":
        from .clock import Clock

        return Clock(self._library, self._services)

    @cached_property
    def _events(self) -> "Events":
        from .events import Events

        return Events(self._library, self._services, self._clock)

    def prepare_stops(self) -> None:
        from .sound import Sound

        if not gate.is_replay:
            self._sound, self.stopped_window = Sound(self._library, self._services), self._events

    def declare_sources(self) -> None:
        from .sources import tables
        from .sources.font import Font
        from .sources.input import Input
        from .sources.watches import Watches

        self._input = Input(self._library, self._events)
        Font(self._library)
        Watches(self._library)
        tables.declare(self._library)

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import TcodRetry

        TcodRetry(retry, self._library, self._frames, self._events, self._input, self._clock)

    def can_fork(self) -> bool:
        return True

    def reader_of(self, kind: type) -> Callable[[Any], Iterable[object]] | None:
        return (lambda console: [checksum_of(console)]) if kind is self._module.console.Console else None

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._frames.tiles(part, parts)

    def screenshot(self) -> Screenshot | None:
        return self._frames.screenshot() if gate.is_replay else None

    def canvas(self) -> Canvas | None:
        return self._events.window.canvas() if self.stopped_window else None

    def silence(self) -> Callable[[], object] | None:
        return self._sound.pause() if self._sound else None
