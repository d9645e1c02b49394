"""pygame in a retry. The window is real from the start, and shows a few of the frames that pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...kit import Retry, as_recorded, gate, really
from ..frames import Frames
from ..timing import Timing
from .clocks import Answers
from .retry_queue import RetryQueue
from .retry_sound import RetrySound
from .tables import Call
from .wiring import Parts

_REAL = {
    "display": "get_surface toggle_fullscreen get_wm_info set_window_position set_gamma set_gamma_ramp",
    "mouse": "set_cursor get_cursor set_system_cursor set_visible get_visible",
    "scrap": "init set_mode",
    "mixer": "init",
}


def prepare_retry(retry: Retry, pygame: Any, frames: Frames, timing: Timing, parts: Parts) -> None:
    retry.use(
        really, *(f"pygame.{module}.{name}" for module, names in _REAL.items() for name in names.split())
    )
    retry.use(really, "pygame.Window.", "pygame.Controller.", "pygame.controller.")
    retry.find_real_gamepads("pygame.Controller")
    retry.use(as_recorded, "pygame.Window.focused", "pygame.Window.minimize", "pygame.Window.flash")
    retry.use(really, "pygame.sysfont")
    retry.use(partial(_open, retry, "pygame.Window", parts.windows.open_in_retry), "pygame.Window")
    stick = "pygame.joystick.Joystick"
    retry.use(partial(_open, retry, stick, parts.pads.open_in_retry), stick)
    retry.postpone("pygame.event.set_grab", "pygame.mouse.set_relative_mode")
    retry.patcher.replace(frames, "reaches_sdl", False)
    retry.showing.add(frames.show_whole)
    RetryQueue(retry, pygame, frames, timing.timers, parts)
    _Clocks(retry, timing, parts.clocks)
    gate.patcher.after_import("pygame.mixer", partial(RetrySound, retry))


def _open(
    retry: Retry, name: str, open: Callable[..., Any], fed: Call, call: Call, /, *args: Any, **kwargs: Any
) -> Any:
    """A real one, which answers to the address that the recorded one had."""
    recorded = retry.feeder.take([name], until=name)
    return open(recorded[0][1], call, *args, **kwargs) if recorded else call(*args, **kwargs)


class _Clocks:
    def __init__(self, retry: Retry, timing: Timing, answers: Answers) -> None:
        self._retry, self._timing, self._answers = retry, timing, answers
        self._ticks = 0, 0.0  # the last `get_ticks`, and the retry's seconds then
        retry.use(self._tick, "pygame.Clock.tick")
        retry.use(self._get_ticks, "pygame.time.get_ticks")
        retry.arriving.add(self._go_on)

    def _tick(self, fed: Call, call: Call, clock: object, /, *args: Any, **kwargs: Any) -> int:
        step: int = fed(clock, *args, **kwargs)
        self._timing.keep_pace(clock, step, self._answers.fps_of(clock))
        return step

    def _get_ticks(self, fed: Call, call: Call) -> int:
        self._ticks = fed(), self._retry.seconds
        return self._ticks[0]

    def _go_on(self) -> None:
        ticks, then = self._ticks
        self._timing.go_on_from(ticks + int((self._retry.seconds - then) * 1000))
