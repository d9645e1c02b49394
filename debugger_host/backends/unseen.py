"""Plays a recording with no debugger, for `replay --verify` and `test`."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

from ...protocol.errors import LocalError
from ...recording.outcome import Outcome, Progress, read_outcome, read_progress
from ..text import safe_lines
from .families import Family
from .launch import LaunchPlan, describe_end, environment_with
from .replay import Replay

_POLL_SECONDS = 0.1
_SECONDS_PAST_THE_END = 2.0  # the recorded game may have hung there, and been killed
_TAIL_BYTES = 8192


class Played(NamedTuple):
    outcome: Outcome
    errors: str  # the end of what it wrote to its standard error, safe to show


def play_unseen(replay: Replay, plan: LaunchPlan, patience: float, *, is_test: bool = False) -> Played:
    """It is ended after `patience` seconds without a reading. Raises LocalError."""
    flags = replay.flags() + ["+replaymode", "test"] * is_test
    command = [plan.python, *plan.python_arguments, plan.agent, *plan.target, *flags]
    with TemporaryFile() as errors:
        try:
            family = Family(
                command,
                cwd=plan.cwd,
                env=environment_with(plan.env),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        except (OSError, ValueError) as error:
            raise LocalError(f"cannot start {plan.python}: {error}") from error
        replay.watch(family.popen.pid)
        try:
            outcome = _await_outcome(family.popen, replay.folder, patience)
        finally:
            if family.popen.returncode is None:
                family.end(forcefully=True)
            family.wait()
            replay.watch(0)
        errors.seek(max(errors.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        tail = safe_lines(errors.read().decode(errors="replace"))
    return Played(outcome._replace(message=replay.shown(outcome.message)), tail)


def _laps_of(pid: int) -> Iterator[float]:
    """For how long of each poll it has slept or worked. A busy machine must not change a verdict."""
    import psutil  # slow to import

    worked = 0.0
    while True:
        lap = _POLL_SECONDS
        with suppress(psutil.Error):
            process, before = psutil.Process(pid), worked
            worked = sum(process.cpu_times()[:2])
            # Only Linux tells a process that is ready to run from one that sleeps.
            if psutil.LINUX and process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                lap = min(worked - before, lap)
        yield lap


def _await_outcome(process: "subprocess.Popen[bytes]", folder: str, patience: float) -> Outcome:
    last, waited, laps = Progress(0, 0, False, ""), 0.0, _laps_of(process.pid)
    while True:
        with suppress(subprocess.TimeoutExpired):
            code, how = describe_end(process.wait(_POLL_SECONDS))
            last = read_progress(folder) or last
            is_exact = bool(how) and last.is_exhausted  # a crash in native code leaves no outcome
            how = f"{'there ' * is_exact}it {how or f'ended with code {code}'}"
            return read_outcome(folder) or Outcome(is_exact, last.tick, how)
        before, last = last, read_progress(folder) or last
        has_moved = (last.tick, last.readings) != (before.tick, before.readings)
        waited = 0.0 if has_moved else waited + next(laps)
        if last.is_exhausted and waited > _SECONDS_PAST_THE_END:
            return Outcome(True, last.tick, f"there the game runs on and reads nothing{last.place}")
        if waited > patience:
            why = f"it has run for {patience:g} s without coming to its next reading{last.place}"
            return Outcome(False, last.tick, why)
