"""SDL's clock on game time. Its other spellings go by the one in nanoseconds, so only that is a source."""

from functools import partial
from typing import Any

from ..kit import CffiLibrary, EngineServices, as_game, true_time
from .frames import Call

_NATIVE = {"TCOD_sys_get_last_frame_length": 0, "TCOD_sys_get_fps": 2}  # each with the seconds that it covers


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
        self._plain, self._mark = library.plain, services.waits.mark()
        self._stopped_at: float | None = None  # the end of the last frame with a stop
        self._timings = {name: getattr(library.plain, name)() for name in library.existing(_NATIVE)}
        for name in self._timings:
            library.wrap(services.patcher, name, partial(self._on_timing, name))
        services.patcher.listen(services.ending, self._follow_timings)
        library.wrap(services.patcher, "TCOD_sys_sleep_milli SDL_Delay", services.clock.waiting)

    def as_game_time(self, nanoseconds: int) -> int:
        lag = self._dial.true() - self._dial.read() if self._services.clock.is_behind else 0
        return max(nanoseconds - lag, 0)

    def go_on_from(self, nanoseconds: int) -> None:
        self._dial.reset(self._dial.true() - nanoseconds)
        if self._services.clock.is_frozen:
            self._dial.freeze()

    def _follow_timings(self) -> None:
        """libtcodpy times its frames in native code. Where that has counted a stop, the old figure stands."""
        now, waits = true_time(), self._services.waits
        if waits.has_frozen_since(self._mark):
            self._mark, self._stopped_at = waits.mark(), now
        for name in self._timings:
            if self._stopped_at is None or now - self._stopped_at > _NATIVE[name]:
                self._timings[name] = getattr(self._plain, name)()

    def _on_timing(self, name: str, read: Call) -> Any:
        return read() if self._stopped_at is None else self._timings[name]
