"""SDL's clock on game time. Its other spellings go by the one in nanoseconds, so only that is a source."""

from typing import Any

from ..kit import CffiLibrary, EngineServices, as_game
from .frames import Call

_NATIVE = "libtcodpy times its frames in native code, so the frame of a stop counts as a long one"


class Clock:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        def milliseconds() -> int:
            return int(as_game(library.functions.SDL_GetTicksNS)) // 10**6

        self._services = services
        self._dial = services.clock.dial(library.plain.SDL_GetTicksNS)
        self.now = self._dial.read
        spellings = {
            "SDL_GetTicksNS": self._dial.read,
            "SDL_GetTicks": milliseconds,
            "TCOD_sys_elapsed_milli": milliseconds,
            "TCOD_sys_elapsed_seconds": lambda: float(library.ffi.cast("float", milliseconds() / 1000)),
        }
        for name in library.existing(spellings):
            services.patcher.stand_in(library.functions, name, spellings[name])
        library.wrap(services.patcher, "TCOD_sys_get_last_frame_length TCOD_sys_get_fps", self._on_native)
        library.wrap(services.patcher, "TCOD_sys_sleep_milli SDL_Delay", services.clock.waiting)

    def as_game_time(self, nanoseconds: int) -> int:
        lag = self._dial.true() - self._dial.read() if self._services.clock.is_behind else 0
        return max(nanoseconds - lag, 0)

    def go_on_from(self, nanoseconds: int) -> None:
        self._dial.reset(self._dial.true() - nanoseconds)
        if self._services.clock.is_frozen:
            self._dial.freeze()

    def _on_native(self, read: Call) -> Any:
        if self._services.clock.was_held:
            self._services.explain(_NATIVE)
        return read()
