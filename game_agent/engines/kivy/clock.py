"""Kivy reads the C library's clock through ctypes. Here it goes by `perf_counter`, and so on game time."""

import time
from typing import Any

from ..kit import EngineServices, as_game, gate
from .sdl import Call


class GameTime:
    def __init__(self, services: EngineServices) -> None:
        self.offset = 0.0  # from Python's clock to Kivy's, which may be running already
        self._services = services
        services.after_import("kivy.clock", self._hook)

    def _hook(self, module: Any) -> None:
        self.offset = module.ClockBaseBehavior.time() - gate.aside(time.perf_counter)
        self._services.patcher.replace(module.ClockBaseBehavior, "time", self._read)
        self._services.wrap(module.ClockBase, "usleep", self._sleep)

    def _read(self) -> float:
        return as_game(time.perf_counter) + self.offset

    def _sleep(self, sleep: Call, clock: Any, microseconds: float) -> None:
        self._services.between_ticks()
        if not (gate.is_replay or gate.is_catching_up):
            sleep(clock, microseconds)
