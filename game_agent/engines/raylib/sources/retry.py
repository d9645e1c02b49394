"""raylib in a retry. Its window and sounds are real from the start, but its input is the recording's."""

from typing import Any

from ...kit import CffiLibrary, FedClock, Retry, really
from ..clock import Clock
from ..frames import Call, Frames
from ..sound import Sound
from ..window import Window
from . import sound as sound_sources
from .input import DOORS, Input
from .tables import LASTING_EFFECTS, WAITING


class RaylibRetry:
    def __init__(
        self,
        retry: Retry,
        library: CffiLibrary,
        frames: Frames,
        window: Window,
        input: Input,
        clock: Clock,
        sound: Sound,
    ) -> None:
        self._rl, self._clock = library.plain, clock
        self._time = FedClock(retry, "raylib.GetTime")
        self._volume = 1.0
        self._waits: list[Call] = []
        real = (*LASTING_EFFECTS.split(), *sound_sources.loaders(library))
        retry.use(really, *(f"raylib.{name}" for name in real))
        retry.use(self._feed_and_take, DOORS)
        retry.use(self._wait_later, *(f"raylib.{name}" for name in WAITING.split()))
        retry.patcher.replace(frames, "is_shown", False)
        library.wrap(retry.patcher, "InitAudioDevice", self._mute)
        library.wrap(retry.patcher, "SetMasterVolume", self._keep_volume)
        retry.showing.add(lambda: self._rl.IsWindowReady() and self._rl.SwapScreenBuffer())
        for step in (window.take_over, input.freshen_chance, sound.stop_short_sounds, self._go_on):
            retry.arriving.add(step)

    def _feed_and_take(self, fed: Call, call: Call, /, *args: Any) -> Any:
        """What raylib is told from the old recording goes into the new one like live input."""
        fed(*args)
        return call(*args)

    def _wait_later(self, fed: Call, call: Call) -> None:
        self._waits[:] = [call]

    def _mute(self, start: Call) -> None:
        start()
        if self._rl.IsAudioDeviceReady():
            self._rl.SetMasterVolume(0)

    def _keep_volume(self, set_volume: Call, volume: float) -> None:
        self._volume = float(volume)

    def _go_on(self) -> None:
        self._clock.go_on_from(self._time.now())
        if self._rl.IsAudioDeviceReady():
            self._rl.SetMasterVolume(self._volume)
        for call in self._waits:
            call()
