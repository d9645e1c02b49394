"""What the host does beyond stopping and stepping.

A module here that listens for events or messages has an `install(debugger)`, which is found without being
listed anywhere.
"""

import importlib
import pkgutil
from pathlib import Path

from ..model.debugger import Debugger


def make_debugger(breakpoints: Path, *, holds_games: bool) -> Debugger:
    """One with every feature installed."""
    debugger = Debugger(breakpoints, holds_games=holds_games)
    for module in pkgutil.iter_modules(__path__, __name__ + "."):
        if install := getattr(importlib.import_module(module.name), "install", None):
            install(debugger)
    return debugger
