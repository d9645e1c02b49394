"""How Kivy's calls are put behind the gate."""

from types import SimpleNamespace
from typing import Any

from ...kit import declare_file, gate, passing_errors
from ..sdl import Call, sdl_function

_HIGHEST_PRIORITY = 2


def intercept(owner: Any, name: str, around: Call) -> None:
    """Calls go to `around(plain, ...)`, which leaves no trace in the game's errors."""
    gate.patcher.stand_in(owner, name, passing_errors(getattr(owner, name), around))


def nothing(*args: object, **kwargs: object) -> None:
    return None


def give_up(why: str) -> None:
    if tape := gate.tape:
        tape.give_up(why)


def override(hint: str, value: str) -> None:
    """Whatever the environment tells SDL."""
    sdl_function("SDL_SetHintWithPriority")(hint.encode(), value.encode(), _HIGHEST_PRIORITY)


def loaded_from(label: str) -> Call:
    """For a file that native code opens with no call in between: a function from its path to where it is."""
    files = SimpleNamespace(__name__=label, load=lambda path: path)
    declare_file(files, "load")
    load: Call = files.load
    return load
