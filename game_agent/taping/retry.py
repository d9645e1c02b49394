"""Starts a live run that first catches up on an older recording."""

from collections.abc import Callable
from threading import get_ident

from ...protocol.messages.control import StopReason
from ...recording.outcome import Outcome
from ...recording.reader import Recording, open_recording
from ..agent import Agent
from ..features.replay.recorded_run import RecordedRun
from ..features.replay.retry.meeting import await_host
from ..features.replay.retry.retried_run import RetriedRun
from ..runtime.descriptors import high_numbers
from ..runtime.flags import Flags
from ..runtime.project import Project
from ..world.ticks import ticks
from .confining import escort
from .live import start_recording
from .shared import JoinLater, main_ended


def start_retry(flags: Flags, project: Project, arguments: list[str] | None, agent: Agent) -> JoinLater:
    """The game joins its host at the tick, and stops at its next line."""
    joins: list[Callable[[], object]] = []

    def join_and_stop() -> None:
        joins.pop()()
        if ticks.count:
            agent.pacing.run_until(ticks.count)
        else:
            agent.control.stop_soon(StopReason.TICK, thread=get_ident())

    def make(project: Project, arguments: list[str]) -> RecordedRun:
        dismiss = escort(flags, project)  # before the run has a thread
        run = RetriedRun(_open(flags.retry_file or ""), flags, project, arguments)
        main_ended.add(run.on_main_end)
        run.caught_up.add(dismiss)
        run.meeting_host.add(join_and_stop)
        return run

    def join_later(join: Callable[[], object]) -> None:
        joins.append(join)
        if not flags.retry_tick:
            join_and_stop()

    if not flags.retry_tick:  # there is nothing to catch up on
        await_host(flags.replay_folder, Outcome(True, 0, ""))
    start_recording(flags, project, arguments, agent, make if flags.retry_tick else None)
    return join_later


def _open(path: str) -> Recording:
    with high_numbers():  # the game's files get the numbers that they had
        return open_recording(path)
