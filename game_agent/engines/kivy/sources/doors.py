"""How Kivy's calls are put behind the gate."""

from types import SimpleNamespace

from ...kit import declare_file
from ..sdl import Call, sdl_function

_HIGHEST_PRIORITY = 2


def override(hint: str, value: str) -> None:
    """Whatever the environment tells SDL."""
    sdl_function("SDL_SetHintWithPriority")(hint.encode(), value.encode(), _HIGHEST_PRIORITY)


def loaded_from(label: str) -> Call:
    """For a file that native code opens with no call in between: a function from its path to where it is."""
    files = SimpleNamespace(__name__=label, load=lambda path: path)
    declare_file(files, "load")
    load: Call = files.load
    return load
