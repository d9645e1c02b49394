"""What a game imports. Without Hitstop's flags on the command line, `attach` does nothing."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from .flags import take_flags
from .isolation import own_imports
from .ticks.counter import tick

if TYPE_CHECKING:
    from .logs.category import LoggedError, log
    from .logs.checks import check
    from .logs.hud import hud
    from .logs.settings import configure
    from .ticks.api import Engine, add_engine, minimap

__all__ = [
    "Engine",
    "LoggedError",
    "add_engine",
    "attach",
    "check",
    "configure",
    "hud",
    "log",
    "minimap",
    "tick",
]

# A game pays only for the names that it imports.
_HOMES = {
    "Engine": ".ticks.api",
    "LoggedError": ".logs.category",
    "add_engine": ".ticks.api",
    "check": ".logs.checks",
    "configure": ".logs.settings",
    "hud": ".logs.hud",
    "log": ".logs.category",
    "minimap": ".ticks.api",
}


def attach(hostname: str | None = None, port: int | None = None) -> None:
    """Join a host: the one named here, or else the one that the command line names."""
    flags = take_flags(sys.argv).with_address(hostname, port)
    if flags.wants_host:
        with own_imports():
            from .lifecycle import attach_running_game
        attach_running_game(flags, sys._getframe(1))


if not TYPE_CHECKING:  # or a type checker would pass any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with own_imports():
            from .logs.settings import settings

            home = import_module(_HOMES[name], __name__)
        settings.load()
        globals()[name] = getattr(home, name)
        return globals()[name]
