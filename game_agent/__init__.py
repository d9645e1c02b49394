"""What a game imports. Without Hitstop's flags on the command line, `attach` does nothing.

The game's folder is on `sys.path` already, so this file imports the rest only in `private_imports`.
"""

import os
import sys

from .runtime import console
from .runtime.console import say
from .runtime.flags import Flags, take_flags
from .runtime.private_imports import forget_launch_imports, forget_lent_names, private_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .engines import kit as engine_kit
    from .engines.base import Engine
    from .engines.registry import add_engine
    from .features.entities.minimap import minimap
    from .features.logs.category import LoggedError, log
    from .features.logs.checks import check
    from .features.overlay.hud import hud
    from .runtime.settings import configure
    from .world.ticks import tick

__all__ = ["Engine", "LoggedError", "add_engine", "attach", "check", "configure"]
__all__ += ["engine_kit", "hud", "log", "minimap", "tick"]

# A game pays only for the names that it imports.
_HOMES = {
    "Engine": "engines.base",
    "LoggedError": "features.logs.category",
    "add_engine": "engines.registry",
    "check": "features.logs.checks",
    "configure": "runtime.settings",
    "engine_kit": "engines.kit",
    "hud": "features.overlay.hud",
    "log": "features.logs.category",
    "minimap": "features.entities.minimap",
    "tick": "world.ticks",
}


def attach(hostname: str | None = None, port: int | None = None) -> None:
    """Join a host: the one named here, or else the one that the command line names."""
    flags = take_flags(sys.argv).with_address(hostname, port)
    if not (flags.wants_host or flags.wants_recording):
        return
    is_first_start = f"{__name__}.starting" not in sys.modules
    is_early = flags.wants_recording and is_first_start and _seed_hashes_if_early(sys._getframe(1))
    if starting := _load_debugger():
        starting.attach_running_game(flags, sys._getframe(1), is_early=is_early)


def _seed_hashes_if_early(caller: "Any") -> bool:
    """False if the game has begun. Otherwise this may start the same command again, and not return."""
    try:
        with private_imports():
            from .runtime.first_statement import is_first_statement
            from .runtime.hash_seed import restart_with_hash_seed, take_hash_seed
    except Exception:  # the loading of the agent is about to say why
        return False
    if not is_first_statement(caller):
        return False
    take_hash_seed()
    restart_with_hash_seed()
    return True


def _join_as_spawned_child(flags: object, project: tuple[str, str, str], *details: object) -> None:
    if starting := _load_debugger(project[1]):
        starting.join_as_spawned_child(flags, project, *details)


def _join_on_request(hostname: str, port: int, key: str) -> None:
    """From the script that `hitstop attach` has Python run."""
    if starting := _load_debugger():
        starting.join_on_request(Flags({}).with_address(hostname, port), key, sys._getframe(1))


def _inherit_game_time(lags: dict[str, float]) -> None:
    """In a spawned child of a game whose debugger has left."""
    with private_imports():
        from .features.pacing.late_children import inherit_game_time
    inherit_game_time(lags)


def _join_as_child_program(invitation: str) -> None:
    """From `sitecustomize`, before Python has put the program's folder on `sys.path`."""
    console.is_muted = True
    script = os.path.realpath(sys.argv[0])
    is_script = sys.argv[0] not in ("", "-", "-c", "-m")
    folder = os.getcwd() if not is_script else script if os.path.isdir(script) else os.path.dirname(script)
    try:
        if starting := _load_debugger(folder):
            starting.join_as_child_program(invitation)
    finally:
        if not sys.flags.safe_path:
            forget_launch_imports(folder)


def _cause_of(error: Exception) -> str:
    """Native code imports these by name, and so gets the game's."""
    for name in ("typing.py", "datetime.py"):
        if sys.path and os.path.isfile(os.path.join(sys.path[0], name)):
            return f"{error!r}: a game with its own {name} needs `hitstop run`"
    return repr(error)


def _load_debugger(game_folder: str | None = None) -> "Any":
    """The module `starting`, or None if the game has to run without it; the reason has been said."""
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)
    had_gil = has_gil()
    try:
        with private_imports(game_folder):
            import contextlib
            import warnings

            # Python turns the GIL on for ENet, with a warning of its own.
            with contextlib.nullcontext() if had_gil else warnings.catch_warnings(action="ignore"):
                from . import starting
        forget_lent_names()
    except Exception as error:
        say(f"cannot load the agent ({_cause_of(error)}); the game runs without the debugger")
        return None
    if not has_gil():
        say("the agent needs the GIL, which is forced off; the game runs without the debugger")
        return None
    if not had_gil:
        say("the agent needs the GIL, so it is on for this run")
    return starting


if not TYPE_CHECKING:  # or a type checker would pass any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with private_imports():
            home = __import__(f"{__name__}.{_HOMES[name]}", fromlist=["*"])
            if name != "tick":
                from .runtime.settings import settings

                settings.load()
        globals()[name] = home if name == "engine_kit" else getattr(home, name)
        return globals()[name]
