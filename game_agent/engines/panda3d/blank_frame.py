"""Frames that the game must not notice."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..kit import gate


@contextmanager
def standing(clock: Any) -> Iterator[None]:
    """A tick in this block does not wait, and leaves no trace."""
    mode, interval = clock.getMode(), clock.getAverageFrameRateInterval()
    clock.setMode(clock.MSlave)
    clock.setAverageFrameRateInterval(-1)  # 0 would forget the frames so far
    try:
        yield
    finally:
        clock.setAverageFrameRateInterval(interval)
        clock.setMode(mode)


def blank_frame(engine: Any, clock: Any) -> None:
    """The windows answer the desktop, but nothing is drawn and no time passes."""
    with standing(clock), ExitStack() as restore:
        for output in engine.getWindows():
            if output.isActive():
                restore.callback(output.setActive, True)
                output.setActive(False)
        gate.aside(engine.renderFrame)
