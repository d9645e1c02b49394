"""Starts a test, which feeds a recording's input to today's code."""

import sys

from ..features.logs import checks
from ..features.replay.feeding.fed_run import FedRun
from ..features.replay.progress import report_progress
from ..features.replay.surroundings.replayed import ReplayedSurroundings
from ..runtime.flags import Flags
from ..runtime.project import Project
from ..world.ticks import ticks
from .shared import main_ended


def start_test(flags: Flags, project: Project) -> None:
    run = FedRun(ReplayedSurroundings.current.recording, project, flags.replay_folder)
    main_ended.add(run.on_main_end)
    report = report_progress(flags.replay_folder, project, lambda: (run.given, False))
    ticks.ended.add(report)  # a crash in native code leaves no other word of its tick
    sys.breakpointhook = lambda *args, **kwargs: None
    run.start()
    if flags.retry_tick:
        run.rehearse_to(flags.retry_tick)
    else:
        checks.failed.add(run.on_failed_check)
