"""From joining a host to the game's exit. There is one agent in a process."""

import atexit
import os
import sys
from types import CodeType, FrameType
from typing import NoReturn

from ..protocol.errors import LocalError
from ..protocol.key import load_key
from ..protocol.messages.session import LAUNCH_VARIABLE
from .agent import Agent
from .console import say
from .features import FEATURES
from .flags import Flags
from .isolation import own_imports
from .tracing.entries import has_returned
from .tracing.project import Project

_agent: Agent | None = None


def start(flags: Flags, project: Project) -> Agent | None:
    """None when the game has to run without a debugger; the reason has been said."""
    global _agent
    if _agent and not _agent.is_detached:
        return None
    try:
        if problem := flags.problem():
            raise LocalError(problem)
        with own_imports():
            key = load_key()
        _agent = agent = Agent(flags, project, key)
    except LocalError as error:
        say(f"{error}; the game runs without the debugger")
        return None
    for install in FEATURES:
        install(agent)
    atexit.register(agent.exit)
    plain_exit = os._exit

    def _exit(status: int) -> NoReturn:
        """It skips `atexit`, and is how every child of `multiprocessing` ends."""
        try:
            agent.exit_code = _exit_code(SystemExit(status))
            agent.exit()
        finally:
            plain_exit(status)

    agent.replace(os, "_exit", _exit)
    return agent


def join_as_spawned_child(flags: Flags, project: Project, launch: str, waits: bool) -> None:
    os.environ[LAUNCH_VARIABLE] = launch  # it prints to its parent's pipes
    if agent := start(flags, project):
        _learn_exit_code(agent, sys._getframe())
        agent.join(waits=waits)
    os.environ.pop(LAUNCH_VARIABLE, None)


class Launch:
    """The agent's part in running a game from its first line."""

    def __init__(self, flags: Flags) -> None:
        self._flags = flags
        self._agent: Agent | None = None

    def join(self, *, script: str = "", module: str = "", code: CodeType | None = None) -> None:
        self._agent = start(self._flags, Project.of_module(module) if module else Project.of_script(script))
        if self._agent:
            if code:
                self._agent.index.add(code)  # so that its breakpoints bind during the hold
            self._agent.join()

    def prepare(self, code: CodeType) -> CodeType:
        return self._agent.breakpoints.prepare_main(code) if self._agent else code

    def ended(self, error: BaseException | None) -> None:
        if self._agent:
            self._agent.exit_code = _exit_code(error)


def attach_running_game(flags: Flags, caller: FrameType) -> None:
    main = sys.modules["__main__"]
    script = getattr(main, "__file__", None) or os.path.abspath("game")
    if agent := start(flags, Project.of_running(script, caller.f_globals)):
        _learn_exit_code(agent, caller)
        agent.join()


def _learn_exit_code(agent: Agent, caller: FrameType) -> None:
    """Python tells no hook the code, so a bare `raise SystemExit` leaves it unknown."""
    plain_exit = sys.exit
    outermost = caller
    while outermost.f_back:
        outermost = outermost.f_back

    def exit(code: str | int | None = None, /) -> NoReturn:
        agent.exit_code = _exit_code(SystemExit(code))
        plain_exit(code)

    def settle() -> None:
        if has_returned(outermost):
            agent.exit_code = 0
        elif error := getattr(sys, "last_value", None):
            agent.exit_code = _exit_code(error)

    agent.replace(sys, "exit", exit)
    agent.hooks.exiting.add(settle)


def _exit_code(error: BaseException | None) -> int:
    if isinstance(error, SystemExit):
        if not isinstance(error.code, int):
            return int(error.code is not None)
        return int(error.code) if sys.platform == "win32" else error.code & 0xFF
    return 0 if error is None else 130 if isinstance(error, KeyboardInterrupt) else 1
