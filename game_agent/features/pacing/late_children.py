"""The clocks of a child that starts after a detach, while its parent's are still behind."""

import os
import sys
from typing import Any

from ...engines.registry import engines
from ...runtime.game_modules import GameModules
from ...runtime.hooks import Hooks
from ...runtime.lending import for_spawned_child
from ...world.game_time import use_game_time

_AGENT = __name__.removesuffix(".features.pacing.late_children")


def serve_late_children(hooks: Hooks) -> None:
    hooks.detached.add(_hand_on_game_time)


def _hand_on_game_time() -> None:
    services = engines.services

    def prepare(plain: Any, name: str) -> Any:
        # A later agent's invitation has the same key, and takes its place.
        return plain(name) | (for_spawned_child(_Lags()) if services.clock.is_behind else {})

    if services.clock.is_behind:
        services.patcher.after_import(
            "multiprocessing.spawn", lambda spawn: services.wrap(spawn, "get_preparation_data", prepare)
        )
        services.patcher.audit("subprocess.Popen", _explain_program)


def _explain_program(executable: Any, arguments: Any, *_: object) -> None:
    services = engines.services
    is_python = "python" in os.path.basename(os.fsdecode(executable or arguments)).lower()
    if is_python and services.clock.is_behind and not services.has_host:
        services.explain(
            "this game's monotonic and perf_counter are behind by the time that it was stopped, "
            "and those of a program that it starts after a detach are not"
        )


class _Lags:
    """A spawned child unpickles it before it runs any of the game's code."""

    def __reduce__(self) -> tuple[object, ...]:
        return sys.modules[_AGENT]._inherit_game_time, (engines.services.clock.lags(),)


def inherit_game_time(lags: dict[str, float]) -> None:
    engines.start_debugging(GameModules(), use_game_time)
    engines.services.clock.fall_behind(lags)
    _hand_on_game_time()
