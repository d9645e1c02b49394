"""Where pyglet 2.1 and pyglet 3 keep the same thing."""

import sys
from typing import Any


def is_3() -> bool:
    return bool(sys.modules["pyglet"].version.startswith("3."))


def gl_name() -> str:
    return "pyglet.graphics.api.gl" if is_3() else "pyglet.gl"


def opengl() -> Any:
    return sys.modules[gl_name()]


def current_context() -> Any:
    """False if there is none."""
    if is_3():
        api = sys.modules.get("pyglet.graphics.api")
        return api and api.core.current_context
    return getattr(sys.modules.get("pyglet.gl"), "current_context", None)


def has_opengl_3(context: Any) -> bool:
    """pyglet 3 also draws with OpenGL 2, which has none of the objects that we bind."""
    return not is_3() or bool(context.info.have_version(3))


def swap_name() -> str:
    """Of a context's method."""
    return "present" if is_3() else "flip"


def player_name() -> str:
    return "AudioPlayer" if is_3() else "Player"


def show_pointer_name() -> str:
    """Of a window's method."""
    return "set_mouse_cursor_platform_visible" if is_3() else "set_mouse_platform_visible"
