"""Starts a run's recording, or its replay, and ties that to the agent if there is one."""

import sys
from collections.abc import Callable
from functools import partial
from threading import get_ident
from typing import TYPE_CHECKING

from ..protocol.errors import LocalError
from ..protocol.messages.control import StopReason
from .agent import Agent
from .features.replay.deed_recording import DONE, DeedRecording
from .features.replay.past.remote import start_spawner_on_request
from .features.replay.past.stop_spots import StopSpots
from .features.replay.recorded_run import RecordedRun
from .features.replay.recording_requests import RecordingRequests
from .runtime.console import say
from .runtime.descriptors import high_numbers
from .runtime.flags import Flags
from .runtime.game_modules import GameModules
from .runtime.hooks import Hook
from .runtime.private_imports import private_imports
from .runtime.project import Project
from .world.gate import gate
from .world.ticks import ticks

if TYPE_CHECKING:
    from ..recording.reader import Recording
    from .control.errands import Errands
    from .features.replay.player import Player
    from .features.replay.replayed_run import ReplayedRun

_MakeRun = Callable[[Project, list[str]], RecordedRun]
_TOO_LATE = (
    "it had begun before it called attach(). Call that first in the main script, after imports of the "
    "standard library alone, or use `hitstop run`"
)
JoinLater = Callable[[Callable[..., object]], None]  # it is given the call that joins the host
main_ended: Hook[[BaseException | None, int]] = Hook()  # the game's main script, with the exit code


def start_tape(
    flags: Flags, project: Project, arguments: list[str] | None, agent: Agent | None
) -> JoinLater | None:
    """`arguments` would start the game again. They are None if it has begun."""
    gate.folder = flags.replay_folder
    with private_imports(project.root):
        if flags.replay_file and flags.is_test:
            _start_test(flags, project)
        elif flags.replay_file:
            return _start_replay(flags, project, agent)
        elif flags.retry_file:
            if not agent:  # the reason has been said
                sys.exit(1)
            return _start_retry(flags, project, arguments, agent)
        elif agent or flags.record_file is not None:
            _start_recording(flags, project, arguments, agent)
    return None


def _start_recording(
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
        RecordingRequests(agent.hooks, agent.dispatcher, agent.outbox, run, why_not)
    if run and agent:
        agent.hooks.detached.add(run.on_detach)
        agent.hooks.stop_begins.add(run.recorder.flush)  # before the user edits what has just been imported
        DeedRecording(run.recorder, agent.control, GameModules(project), run.checks)
        StopSpots(agent.hooks, agent.dispatcher, agent.index, agent.control, GameModules(project))
        start_spawner_on_request(agent.dispatcher, run, flags, agent.link.key)
    if run:
        run.ended_early.add(partial(_say_end, run, agent))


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
    return run


def _start_retry(flags: Flags, project: Project, arguments: list[str] | None, agent: Agent) -> JoinLater:
    """The game joins its host at the tick, and stops at its next line."""
    from ..recording.outcome import Outcome
    from .features.replay.retried_run import RetriedRun
    from .features.replay.retry_meeting import await_host

    joins: list[Callable[[], object]] = []

    def join_and_stop() -> None:
        joins.pop()()
        if ticks.count:
            agent.pacing.run_until(ticks.count)
        else:
            agent.control.stop_soon(StopReason.TICK, thread=get_ident())

    def make(project: Project, arguments: list[str]) -> RecordedRun:
        run = RetriedRun(_open(flags.retry_file or ""), flags, project, arguments)
        main_ended.add(run.on_main_end)
        run.meeting_host.add(join_and_stop)
        return run

    def join_later(join: Callable[[], object]) -> None:
        joins.append(join)
        if not flags.retry_tick:
            join_and_stop()

    if not flags.retry_tick:  # there is nothing to catch up on
        await_host(flags.replay_folder, Outcome(True, 0, ""))
    _start_recording(flags, project, arguments, agent, make if flags.retry_tick else None)
    return join_later


def _say_end(run: RecordedRun, agent: Agent | None) -> None:
    """A host says it itself. The game's own output stays a plain run's, unless the user has named a file."""
    if run.file.is_kept and not (agent and agent.outbox.has_host):
        say(f"the recording ends {run.why_ended}")


def _open(path: str) -> "Recording":
    from ..recording.reader import open_recording

    with high_numbers():  # the game's files get the numbers that they had
        return open_recording(path)


def _start_replay(flags: Flags, project: Project, agent: Agent | None) -> JoinLater | None:
    from .features.replay.progress import report_progress
    from .features.replay.replayed_run import ReplayedRun
    from .features.replay.replayed_surroundings import ReplayedSurroundings

    run = ReplayedRun(ReplayedSurroundings.current.recording, project, flags.replay_folder)
    _play_deeds(run.player, flags, project, agent)
    player, folder = run.player, flags.replay_folder
    if not flags.is_spawned:
        player.exhausted.add(report_progress(folder, project, lambda: (player.readings, player.is_exhausted)))
    join_later = _serve_past(run, agent) if agent else None
    run.start()
    return join_later


def _serve_past(run: "ReplayedRun", agent: Agent) -> JoinLater:
    from ..protocol.messages.past import Renumber
    from .features.replay.past.late_join import LateJoin
    from .features.replay.past.line import Line
    from .features.replay.past.serving import serve_past

    late_join = LateJoin(run, Line(agent.flags.replay_folder) if agent.flags.is_spawned else None)
    parts = agent.hooks, agent.dispatcher, agent.outbox, agent.index, agent.control
    errands = serve_past(run, late_join, *parts, GameModules(agent.project), agent.pacing.run_until)
    _serve_questions(run, agent, errands)
    agent.dispatcher.handle(Renumber, lambda it: setattr(agent.table.binder, "reloads", it.reloads))
    return late_join.begin


def _serve_questions(run: "ReplayedRun", agent: Agent, errands: "Errands") -> None:
    from .features.replay.past.alterations import state_of_game
    from .features.watch.questions.serving import serve_questions

    parts = agent.dispatcher, agent.index, agent.table, agent.control, agent.evaluations, agent.watches
    serve_questions(*parts, errands, run.player.turns.thread_waits, state_of_game(GameModules(agent.project)))


def _start_test(flags: Flags, project: Project) -> None:
    from .features.logs import checks
    from .features.replay.fed_run import FedRun
    from .features.replay.progress import report_progress
    from .features.replay.replayed_surroundings import ReplayedSurroundings

    run = FedRun(ReplayedSurroundings.current.recording, project, flags.replay_folder)
    main_ended.add(run.on_main_end)
    checks.failed.add(run.on_failed_check)
    report = report_progress(flags.replay_folder, project, lambda: (run.given, False))
    ticks.ended.add(report)  # a crash in native code leaves no other word of its tick
    sys.breakpointhook = lambda *args, **kwargs: None
    run.start()


def _play_deeds(player: "Player", flags: Flags, project: Project, agent: Agent | None) -> None:
    from .features.replay.deed_playing import DeedPlaying

    if not agent:
        sys.breakpointhook = lambda *args, **kwargs: None  # the recorded game only stopped there
    if not agent and player.notes(DONE):
        agent = Agent(flags, project, key="")  # it never dials
        agent.add_deeds()
    if agent:
        DeedPlaying(player, agent.control, GameModules(project))
