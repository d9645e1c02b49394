"""What a game imports. Without Hitstop's flags on the command line, `attach` does nothing."""

import sys

from .flags import take_flags
from .isolation import own_imports
from .logs.hud import hud
from .ticks.counter import tick

__all__ = ["attach", "hud", "tick"]


def attach(hostname: str | None = None, port: int | None = None) -> None:
    """Join a host: the one named here, or else the one that the command line names."""
    flags = take_flags(sys.argv).with_address(hostname, port)
    if flags.wants_host:
        with own_imports():
            from .lifecycle import attach_running_game
        attach_running_game(flags, sys._getframe(1))
