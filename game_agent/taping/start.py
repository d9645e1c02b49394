"""Chooses the kind of run."""

import sys

from ..agent import Agent
from ..runtime.flags import Flags
from ..runtime.private_imports import private_imports
from ..runtime.project import Project
from ..world.gate import gate
from .live import start_recording
from .shared import JoinLater


def start_tape(
    flags: Flags, project: Project, arguments: list[str] | None, agent: Agent | None
) -> JoinLater | None:
    """`arguments` would start the game again. They are None if it has begun."""
    gate.folder = flags.replay_folder
    with private_imports(project.root):
        if flags.replay_file:
            from .confining import confine

            confine(flags, project)
        if flags.replay_file and flags.is_test:
            from .feeding import start_test

            start_test(flags, project)
        elif flags.replay_file:
            from .replay import start_replay

            return start_replay(flags, project, agent)
        elif flags.retry_file:
            if not agent:  # the reason has been said
                sys.exit(1)
            from .retry import start_retry

            return start_retry(flags, project, arguments, agent)
        elif agent or flags.record_file is not None:
            start_recording(flags, project, arguments, agent)
    return None
