"""Starts a run's recording, or its replay, and ties that to the agent if there is one."""

from ..protocol.errors import LocalError
from .agent import Agent
from .features.replay.recorded_run import RecordedRun
from .runtime.console import say
from .runtime.flags import Flags
from .runtime.private_imports import private_imports
from .runtime.project import Project


def start_tape(flags: Flags, project: Project, arguments: list[str], agent: Agent | None) -> None:
    with private_imports(project.root):
        if flags.replay_file:
            _start_replay(flags, flags.replay_file, project, agent)
        elif flags.record_file:
            try:
                _start_recording(flags.record_file, project, arguments, agent)
            except LocalError as error:
                say(f"this run is not recorded: {error}")


def _start_recording(path: str, project: Project, arguments: list[str], agent: Agent | None) -> None:
    run = RecordedRun(path, project, arguments)
    run.start()
    if agent:
        agent.hooks.detached.add(lambda: run.end("the debugger has left the game"))


def _start_replay(flags: Flags, path: str, project: Project, agent: Agent | None) -> None:
    from ..recording.reader import open_recording
    from .features.replay.replayed_run import ReplayedRun

    ReplayedRun(open_recording(path), project, flags.replay_folder).start()
