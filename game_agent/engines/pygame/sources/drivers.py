"""SDL's drivers in a replay: no window and no sound, whatever the game or the user has chosen."""

import os
import sys
from functools import cache
from typing import Any

from ...kit import gate, native_function
from .tables import Call

_OPENGL = "pygame uses OpenGL"
_SETTINGS = {
    "SDL_AUDIODRIVER": "dummy",
    "SDL_RENDER_VSYNC": "0",
    "SDL_NO_SIGNAL_HANDLERS": "1",  # or a request to end would become an event that nobody reads
}
_TIMERS = 1  # SDL_INIT_TIMER
_function = cache(native_function)
_FIRST_DEVICE = 2  # the mixer's, unless the game opens devices itself
_WITHOUT_OPENGL = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_RENDER_DRIVER": "software",
    # A process that holds a connection to the desktop or to a gamepad cannot be forked.
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
    "SDL_JOYSTICK_HIDAPI": "0",
}


def note_opengl() -> None:
    """The dummy driver has none, so the replay will need a real window, which it hides."""
    if gate.tape:
        gate.tape.note(_OPENGL, True)


def has_no_window() -> bool:
    return bool(gate.tape and not gate.tape.notes(_OPENGL))


def end_threads(pygame: Any) -> None:
    """SDL's for timers and for sound. A replay sets no timer and plays nothing, so neither is missed."""
    library = str(pygame.base.__file__)
    while _function(library, "SDL_WasInit")(_TIMERS):
        _function(library, "SDL_QuitSubSystem")(_TIMERS)
    mixer = sys.modules.get("pygame.mixer")
    if mixer and mixer.get_init() and "pygame._sdl2.audio" not in sys.modules:
        _function(library, "SDL_CloseAudioDevice")(_FIRST_DEVICE)


def choose_drivers() -> None:
    """Past `os.environ`, which the game reads."""
    settings = _SETTINGS if gate.tape and gate.tape.notes(_OPENGL) else _SETTINGS | _WITHOUT_OPENGL
    for name, value in settings.items():
        os.putenv(name, value)

    def change(plain: Call, name: Any, /, *value: Any) -> None:
        if os.fsdecode(name) not in settings:
            plain(name, *value)

    gate.patcher.wrap(os, "putenv", change)
    gate.patcher.wrap(os, "unsetenv", change)
