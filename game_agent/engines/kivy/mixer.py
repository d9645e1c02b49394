"""SDL's mixer, which plays Kivy's sounds."""

import sys
from collections.abc import Callable
from functools import cache

from ..kit import explain, native_function
from .sdl import MIXER

ALL = -1  # channels


@cache
def mix(name: str) -> Callable[..., int]:
    library = "SDL2_mixer.dll" if sys.platform == "win32" else str(sys.modules[MIXER].__file__)
    return native_function(library, f"Mix_{name}")


def is_open() -> bool:
    return MIXER in sys.modules and bool(mix("QuerySpec")(None, None, None))


def pause() -> Callable[[], object] | None:
    """Kivy itself never pauses a channel, so all may be resumed."""
    loader = getattr(sys.modules.get("kivy.core.audio"), "SoundLoader", None)
    if loader and any(kind.__module__ != MIXER for kind in loader._classes):
        explain("only the sounds of Kivy's sdl2 provider pause in a stop; KIVY_AUDIO=sdl2 chooses it")
    if not is_open():
        return None
    mix("Pause")(ALL)
    mix("PauseMusic")()
    return resume


def resume() -> None:
    if is_open():
        mix("Resume")(ALL)
        mix("ResumeMusic")()
