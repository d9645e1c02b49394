"""A game's child processes join as games of their own. None waits for a host that its parent lacks."""

import importlib
import os
import re
import sys
import threading
import warnings
from contextlib import ExitStack, suppress
from types import CodeType
from typing import TYPE_CHECKING, Any

from . import threads
from .tracing.script import Script

if TYPE_CHECKING:
    from .agent import Agent

_FORK_WARNING = (
    "ignore",
    re.compile(r"This process \(pid=\d+\) is multi-threaded"),
    DeprecationWarning,
    None,
    0,
)


def install(agent: "Agent") -> None:
    if hasattr(os, "register_at_fork"):
        fork = _Fork(agent)
        os.register_at_fork(before=fork.before, after_in_parent=fork.in_parent, after_in_child=fork.in_child)
        agent.hooks.poll.add(lambda _: fork.tidy())
    if "multiprocessing.spawn" in sys.modules:
        _reach_spawned_children(agent)
        return

    def on_load(script: Script, _: CodeType) -> None:
        folder, name = os.path.split(script.filename)
        if name.startswith(("popen_spawn", "popen_forkserver")) and folder.endswith("multiprocessing"):
            agent.index.loading.remove(on_load)
            _reach_spawned_children(agent)

    agent.index.loading.add(on_load)


class _Fork:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._held = threading.local()
        self._polls_to_tidy = 0

    def before(self) -> None:
        self._held.locks = ExitStack()
        self._held.locks.enter_context(
            self._agent.breakpoints.lock
        )  # the child must not copy a half-made edit
        filters: Any = warnings.filters
        self._polls_to_tidy = 20
        if threading.active_count() == 1 and _FORK_WARNING not in filters:  # the only other thread is ours
            filters.insert(0, _FORK_WARNING)

    def in_parent(self) -> None:
        self._held.locks.close()

    def tidy(self) -> None:
        """Python warns after `in_parent` has run."""
        if self._polls_to_tidy:
            self._polls_to_tidy -= 1
            if not self._polls_to_tidy:
                with suppress(ValueError):
                    warnings.filters.remove(_FORK_WARNING)  # type: ignore[attr-defined]

    def in_child(self) -> None:
        caller = sys._getframe().f_back
        is_about_to_exec = caller is not None and caller.f_globals.get("__name__") in ("subprocess", "pty")
        was_inside = threading.get_ident() in threads.inside
        threads.own.clear()
        threads.inside.intersection_update({threading.get_ident()})
        self._agent.guarded(self._agent.after_fork)(joins=not (is_about_to_exec or was_inside))


def _reach_spawned_children(agent: "Agent") -> None:
    """A spawned child unpickles its preparation before it runs any of the game's code."""
    spawn: Any = importlib.import_module("multiprocessing.spawn")
    plain = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, Any]:
        return {**plain(name), "hitstop": _Invitation(agent)}

    agent.replace(spawn, "get_preparation_data", get_preparation_data)


class _Invitation:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent

    def __reduce__(self) -> tuple[object, ...]:
        from .lifecycle import join_as_spawned_child  # which imports this module

        agent = self._agent
        return join_as_spawned_child, (
            agent.flags,
            agent.project.for_child(),
            agent.launch,
            agent.link.has_host,
        )
