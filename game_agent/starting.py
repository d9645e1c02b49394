"""The ways in which an agent starts: in the launcher, at `attach()`, and in a child that was invited."""

import ast
import os
import sys
from collections.abc import Callable
from functools import partial
from types import CodeType, FrameType
from typing import Any

from ..protocol.errors import LocalError
from ..protocol.key import load_key
from ..protocol.messages.session import LAUNCH_VARIABLE
from .agent import Agent
from .attachment import Attachment, exit_code_of
from .engines.registry import engines
from .features.children.exit_codes import ExitWatch
from .features.children.invitations import Invitation, Invitations
from .features.children.signals import report_terminations
from .runtime import console, host_pipes
from .runtime.console import say
from .runtime.cpython.stack_room import set_depth
from .runtime.faults import guarded
from .runtime.flags import Flags
from .runtime.game_modules import GameModules
from .runtime.launchers import project_of_launch
from .runtime.lending import for_spawned_child
from .runtime.private_imports import private_imports
from .runtime.project import Project
from .taping.shared import main_ended
from .taping.start import start_tape
from .world.gate import gate

_current: Attachment | None = None  # a process has one agent at a time


def _start(
    flags: Flags,
    project: Project,
    launch: str | None = None,
    invited: Invitation | None = None,
    key: str = "",
) -> Attachment | None:
    """None when the game has to run without a debugger; the reason has been said."""
    global _current
    if _current and not _current.is_detached:
        return None
    if launch is None:
        launch = os.environ.pop(LAUNCH_VARIABLE, "")
        host_pipes.use(host_pipes.ALL if launch else ())
    try:
        if problem := flags.problem():
            raise LocalError(problem)
        with private_imports(project.root):
            key = invited.key if invited else key or load_key()
        agent = Agent(flags, project, key)
    except LocalError as error:
        say(f"{error}; the game runs without the debugger")
        return None
    _current = attachment = Attachment(agent, launch, invited)
    guarded(agent.add_features)(is_started_by_host=bool(launch), is_redirected=attachment.is_redirected)
    if not attachment.is_detached:
        guarded(_follow_child_programs)(attachment)
    if attachment.is_detached:
        return None
    attachment.patcher.after_import("multiprocessing.spawn", partial(_invite_spawned_children, attachment))
    return attachment


class Launch:
    """The agent's part in running a game from its first line."""

    set_depth = staticmethod(set_depth)

    def __init__(self, flags: Flags, arguments: list[str], locate: Callable[[str], str]) -> None:
        self._flags, self._arguments, self._locate = flags, arguments, locate
        self._attachment: Attachment | None = None

    def join(self, *, script: str = "", module: str = "", code: CodeType | None = None) -> None:
        project = project_of_launch(script, module, code, self._locate)
        if _current:  # a debugged game has started this command, so it has its agent, and is not recorded
            return
        if self._flags.wants_host:
            self._attachment = _start(self._flags, project)
        agent = self._attachment.agent if self._attachment else None
        join_later = start_tape(self._flags, project, self._arguments, agent)
        if self._attachment:
            if code:
                self._attachment.agent.index.add(code)  # so that its breakpoints bind during the hold
            if join_later:
                join_later(self._attachment.join_late)
            else:
                self._attachment.join()
        if self._attachment or gate.tape:
            engines.add_outside()

    def prepare(self, code: CodeType) -> CodeType:
        return self._attachment.agent.table.prepare_main(code) if self._attachment else code

    def ended(self, error: BaseException | None) -> None:
        main_ended(error, exit_code_of(error))
        if self._attachment:
            self._attachment.exit_code = exit_code_of(error)


def load_replay_parts() -> None:
    from .features.replay import guard  # noqa: F401
    from .taping import confining, past, replay  # noqa: F401


def attach_running_game(flags: Flags, caller: FrameType, *, is_early: bool) -> None:
    """`is_early` says that nothing of the game's has run, so that its recording can start here."""
    if gate.is_replay or (_current and not _current.is_detached):
        return
    script = getattr(sys.modules["__main__"], "__file__", None) or os.path.abspath("game")
    project, attachment = Project.of_running(script, caller.f_globals), None
    if flags.wants_host:
        if gate.tape:  # game time would stand in front of the gate
            gate.tape.give_up("the game calls attach(); give +debuggerport beside +recordfile")
        attachment = _start(flags, project)
    if attachment:
        _learn_exit_code(attachment, caller)
    spec = caller.f_globals.get("__spec__")
    target = ["-m", spec.name] if spec and spec.name != "__main__" else sys.argv[:1]
    arguments = target + sys.argv[1:] if is_early else None
    start_tape(flags, project, arguments, attachment.agent if attachment else None)
    if attachment:
        attachment.join()
    if attachment or gate.tape:
        engines.add_outside()


def join_on_request(flags: Flags, key: str, caller: FrameType) -> None:
    """For `hitstop attach`, at whatever line the game has come to."""
    if gate.is_replay:
        return
    if _current and not _current.is_detached:
        agent = _current.agent
        agent.flags = agent.flags.with_address(flags.hostname, flags.port)  # for its children
        agent.link.turn_to(flags.hostname, flags.port, key)
        return
    if gate.tape:
        gate.tape.give_up("a debugger has attached")
    project = GameModules().project
    if attachment := _start(flags, project, launch="", key=key):
        _learn_exit_code(attachment, caller)
        start_tape(flags, project, None, attachment.agent)
        attachment.join()
        engines.add_outside()


def _follow_child_programs(attachment: Attachment) -> None:
    agent = attachment.agent

    def invitation() -> Invitation:
        project = agent.project.name, agent.project.root, agent.project.installed_at
        waits = agent.link.host_answers
        return Invitation(
            agent.flags.for_child(),
            agent.link.key,
            project,
            attachment.launch,
            waits,
            attachment.is_redirected,
            engines.services.clock.lags(),
            host_pipes.inherited({}),
        )

    Invitations(attachment.patcher, agent.hooks, agent.outbox, invitation, attachment.before_exec)
    report_terminations(attachment.patcher, agent.outbox)


def join_as_child_program(text: str) -> None:
    invited = Invitation(*ast.literal_eval(text))
    project = Project(*invited.project)
    host_pipes.use(invited.host_pipes)
    if invited.after_exec:
        console.is_muted = invited.is_redirected
    else:
        name = sys.orig_argv[-len(sys.argv)] if sys.argv[0] == "-m" else os.path.basename(sys.argv[0])
        project.name = f"{'python' if name in ('', '-', '-c') else name} (child)"
    if attachment := _start(Flags(invited.flags), project, invited.launch, invited):
        engines.services.clock.fall_behind(invited.lags)
        attachment.join(waits=invited.waits and not attachment.agent.link.finds_port_closed())
        if not attachment.is_detached:
            _learn_exit_code(attachment, None)
            engines.add_outside()


def _invite_spawned_children(attachment: Attachment, spawn: Any) -> None:
    """A spawned child unpickles its preparation before it runs any of the game's code."""
    attachment.patcher.wrap(
        spawn,
        "get_preparation_data",
        lambda plain, name: plain(name) | for_spawned_child(_Invitation(attachment)),  # with the present lags
    )


class _Invitation:
    """Plain values only, so that the child unpickles it without importing anything among the game's files."""

    def __init__(self, attachment: Attachment) -> None:
        agent = attachment.agent
        project = agent.project.for_child()
        self._details = (
            agent.flags.for_child(),
            (project.name, project.root, project.installed_at),
            attachment.launch,
            agent.link.has_host,
            engines.services.clock.lags(),
            host_pipes.inherited({}),
        )

    def __reduce__(self) -> tuple[object, ...]:
        return sys.modules[__package__]._join_as_spawned_child, self._details


def join_as_spawned_child(
    flags: dict[str, str],
    project: tuple[str, str, str],
    launch: str,
    waits: bool,
    lags: dict[str, float],
    pipes: list[str],
) -> None:
    host_pipes.use(pipes)
    if attachment := _start(Flags(flags), Project(*project), launch):
        engines.services.clock.fall_behind(lags)
        _learn_exit_code(attachment, sys._getframe())
        attachment.join(waits=waits)
        engines.add_outside()


def _learn_exit_code(attachment: Attachment, caller: FrameType | None) -> None:
    def report(error: BaseException | None) -> None:
        if error is not None or attachment.exit_code is None:  # `os._exit` may have told it
            attachment.exit_code = exit_code_of(error)

    ExitWatch(attachment.agent.hooks, attachment.patcher, caller, report)
