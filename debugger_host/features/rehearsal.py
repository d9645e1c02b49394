"""Ahead of a retry that has native code, a supervised test goes its way.

The retry's own escort cannot tell a sound or a device of that code's from the engine's. In a test the engine
has none.
"""

import asyncio
from dataclasses import replace

from ...recording.outcome import read_progress
from ..backends.launch import LaunchPlan
from ..backends.replay import Replay
from ..backends.unseen import play_unseen
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Searching

_PROGRESS_SECONDS = 1.0
_PATIENCE_SECONDS = 60.0


async def rehearse(debugger: Debugger, replay: Replay, plan: LaunchPlan, goal: int) -> None:
    """Raises CommandError unless it comes to that tick with no effect tried. Closing `replay` ends it."""
    test = replay.plan(plan.python, folder=plan.cwd)
    target = [*test.target, "+retrytick", str(goal)]
    test = replace(test, target=target, agent=plan.agent, env=plan.env | test.env)
    playing = asyncio.create_task(
        asyncio.to_thread(play_unseen, replay, test, _PATIENCE_SECONDS, is_test=True)
    )
    try:
        while not (await asyncio.wait([playing], timeout=_PROGRESS_SECONDS))[0]:
            if progress := read_progress(replay.folder):
                where = f"tick {progress.tick:,} of {goal:,}"
                debugger.emit(Searching(f"`retry`: trying its native code, {where}; Ctrl-C ends it"))
    finally:
        playing.cancel()
    outcome = playing.result().outcome
    if not outcome.is_good or outcome.tick < goal:
        raise CommandError(
            f"the retry ends at tick {outcome.tick} of {goal}: {outcome.message or 'the game has ended'}; "
            "the recording is kept for another `retry`"
        )
