"""Starts a live run's recording, and ties that to the agent if there is one."""

import sys
from collections.abc import Callable
from functools import partial

from ...protocol.errors import LocalError
from ..agent import Agent
from ..features.replay.deeds.recording import DeedRecording
from ..features.replay.deeds.sequels import SequelRecording
from ..features.replay.past.remote import start_spawner_on_request
from ..features.replay.past.stop_spots import StopSpots
from ..features.replay.recorded_run import RecordedRun
from ..features.replay.recording_requests import RecordingRequests
from ..runtime.console import say
from ..runtime.flags import Flags
from ..runtime.game_modules import GameModules
from ..runtime.project import Project

_MakeRun = Callable[[Project, list[str]], RecordedRun]
_TOO_LATE = (
    "it had begun before the debugger came in. Use `hitstop run`, or call attach() first in the main script, "
    "after imports of the standard library alone"
)


def start_recording(
    flags: Flags,
    project: Project,
    arguments: list[str] | None,
    agent: Agent | None,
    make: _MakeRun | None = None,
) -> None:
    run, why_not = None, ""
    try:
        if flags.wants_recording:
            run = _record(flags, project, arguments, make)
    except LocalError as error:
        why_not = str(error)
        if flags.retry_file:  # it would run on as a live game
            sys.exit(f"hitstop: a retry has to be recorded, and {why_not}")
        if flags.record_file is not None:
            say(f"this run is not recorded: {why_not}")
    if agent:
        _serve_host(agent, run, why_not)
    if run:
        run.ended_early.add(partial(_say_end, run, agent))


def _serve_host(agent: Agent, run: RecordedRun | None, why_not: str) -> None:
    hooks, dispatcher, control = agent.hooks, agent.dispatcher, agent.control
    requests = RecordingRequests(hooks, dispatcher, agent.outbox, control, run, why_not)
    if run:
        hooks.detached.add(run.on_detach)
        hooks.stop_begins.add(run.recorder.flush)  # before the user edits what has just been imported
        spots = StopSpots(hooks, dispatcher, agent.index, control, GameModules(agent.project))
        sequels = SequelRecording(hooks, agent.index, control, run.recorder)
        deeds = DeedRecording(
            run.recorder, control, GameModules(agent.project), run.checks, sequels, spots.turn_of_deed
        )
        requests.unsure_deeds = deeds.unsure
        requests.flushing_at_a_stop.add(spots.note_stop)
        hooks.stop_ends.add(run.recorder.flush)  # a crash must not leave that note as the last
        start_spawner_on_request(dispatcher, run, agent.flags, agent.link.key)


def _record(
    flags: Flags, project: Project, arguments: list[str] | None, make: _MakeRun | None
) -> RecordedRun:
    if getattr(sys, "frozen", False):
        raise LocalError("a frozen game cannot be started again for a replay")
    if arguments is None:
        raise LocalError(_TOO_LATE)
    if problem := flags.problem():
        raise LocalError(problem)
    run = make(project, arguments) if make else RecordedRun(flags.record_file, project, arguments)
    run.start()
    run.recorder.flush()  # so that even a crash in the first moment leaves a first line to go to
    return run


def _say_end(run: RecordedRun, agent: Agent | None) -> None:
    """A host says it itself. The game's own output stays a plain run's, unless the user has named a file."""
    if run.file.is_kept and not (agent and agent.outbox.has_host):
        say(f"the recording ends {run.why_ended}")
