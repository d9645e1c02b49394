"""raylib's clock on game time. It is GLFW's, which can be set, so native code does not see a stop either."""

from typing import Any

from ..kit import CffiLibrary, EngineServices
from .frames import Call, Frames

_PHYSICS = "Physac has a clock and a thread of its own, so its bodies move on in a stop"


class Clock:
    def __init__(self, library: CffiLibrary, services: EngineServices, frames: Frames) -> None:
        self._rl, self._services = library.plain, services
        self._dial = services.clock.dial(lambda: self._rl.GetTime() if self._rl.IsWindowReady() else 0.0)
        services.patcher.stand_in(library.functions, "GetTime", self._dial.read)
        library.wrap(services.patcher, "InitPhysics", self._on_physics)
        frames.polled.insert(0, self._after_poll)

    def follow_game_time(self) -> None:
        self._set(self._dial.read_without_loan())

    def go_on_from(self, seconds: float) -> None:
        """Between two frames: the next one's step is measured from here."""
        rl = self._rl
        if rl.IsWindowReady():
            self._set(seconds)
            view = rl.rlGetMatrixModelview()
            rl.BeginDrawing()
            rl.rlSetMatrixModelview(view)

    def _set(self, seconds: float) -> None:
        if self._rl.IsWindowReady():
            self._rl.glfwSetTime(seconds)
        self._dial.reset()
        if self._services.clock.is_frozen:
            self._dial.freeze()

    def _after_poll(self) -> None:
        """If a stop began while it waited, it has noted a time that is about to be taken back."""
        if self._services.clock.is_frozen:
            self.go_on_from(self._dial.read_without_loan())

    def _on_physics(self, start: Call) -> Any:
        self._services.explain(_PHYSICS)
        return start()
