"""The drawing of a frame, which also ticks the clock and lets the desktop change the windows."""

from typing import Any

from ...kit import Nature, Source, gate
from ..blank_frame import standing
from .clocks import advance, moment
from .natives import Call, is_recorded, nothing, wrap
from .picture import Picture
from .windows import Changes, Windows

BEFORE, AFTER = "the start of Panda3D's drawing", "the end of Panda3D's drawing"


class Frames:
    def __init__(self, core: Any, windows: Windows, picture: Picture) -> None:
        self._windows, self._picture = windows, picture
        self._clock = core.ClockObject.getGlobalClock()
        self._before = Source(
            BEFORE, Nature.STREAM, save=self._save_before, load=self._load_before, spare=nothing
        )
        self._after = Source(
            AFTER, Nature.STREAM, save=self._save_after, load=self._load_after, spare=self._spare_after
        )
        wrap(core.GraphicsEngine, "render_frame", self._render)

    def _render(self, render: Call, engine: Any) -> None:
        """It is no door, because it runs the game's draw callbacks."""
        if is_recorded():
            gate.read(self._before, nothing)
        time = self._clock.getFrameTime()
        if gate.is_replay or gate.is_catching_up:
            with standing(self._clock):
                render(engine)
        else:
            render(engine)
        if is_recorded():
            gate.read(self._after, nothing, time)
            self._windows.forget_removed(engine)
            self._picture.check_renderer()

    def _save_before(self, result: None) -> Changes:
        self._picture.before_drawing()
        return self._windows.changes(BEFORE)

    def _load_before(self, changes: Changes, call: Call) -> None:
        self._windows.apply(changes)

    def _save_after(self, result: None, time: float) -> list[Any]:
        self._picture.after_drawing()
        return [*moment(self._clock, time), self._windows.changes(AFTER), self._picture.covered]

    def _load_after(self, data: list[Any], call: Call, time: float) -> None:
        time, dt, changes, self._picture.covered = data
        self._windows.apply(changes)
        advance(self._clock, time, dt)

    def _spare_after(self, last: object, call: Call, time: float) -> None:
        """No time passes, or the next recorded frame would go back."""
        self._picture.covered = None
