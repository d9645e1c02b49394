"""Pauses the mixer for a stop.

SDL's thread holds the mixer's lock while it waits for the GIL, as it does when a sound ends. Some of pygame's
functions wait for that lock with the GIL held, which would hang the game. So these calls go straight to SDL.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import native_function


def silence(mixer: Any) -> Callable[[], None]:
    """Returns what resumes it. What the game has paused itself stays so."""
    sdl = partial(native_function, "SDL2_mixer.dll" if sys.platform == "win32" else str(mixer.__file__))
    is_playing, is_paused = sdl("Mix_Playing"), sdl("Mix_Paused")
    channels = [it for it in range(sdl("Mix_AllocateChannels")(-1)) if is_playing(it) and not is_paused(it)]
    for channel in channels:
        sdl("Mix_Pause")(channel)
    if has_music := sdl("Mix_PlayingMusic")() and not sdl("Mix_PausedMusic")():
        sdl("Mix_PauseMusic")()

    def resume() -> None:
        if mixer.get_init():
            if (
                has_music
            ):  # pygame's own, which also corrects `get_pos`. No sound can end while all are paused.
                mixer.music.unpause()
            for channel in channels:
                if channel < sdl("Mix_AllocateChannels")(-1):
                    sdl("Mix_Resume")(channel)

    return resume
