"""SDL's drivers in a replay: no window and no sound, whatever the game or the user has chosen."""

import os
from typing import Any

from ...kit import gate
from .tables import Call

_OPENGL = "pygame uses OpenGL"
_SETTINGS = {
    "SDL_AUDIODRIVER": "dummy",
    "SDL_RENDER_VSYNC": "0",
    "SDL_NO_SIGNAL_HANDLERS": "1",  # or a request to end would become an event that nobody reads
}
_WITHOUT_OPENGL = {"SDL_VIDEODRIVER": "dummy", "SDL_RENDER_DRIVER": "software"}


def note_opengl() -> None:
    """The dummy driver has none, so the replay will need a real window, which it hides."""
    if gate.tape:
        gate.tape.note(_OPENGL, True)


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
