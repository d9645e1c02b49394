"""`retry`. A new process catches up unseen by the faces, and then takes the old game's place."""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ...protocol.errors import LocalError
from ...protocol.messages.control import DebugResume
from ...recording.outcome import FILE_NAME, Outcome, read_outcome, read_progress
from ...recording.pace import a_second_before_end
from ..backends.launch import LaunchPlan, Process, describe_end
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Diverged, Printed
from ..model.game import Game, Phase
from ..text import counted, safe_line
from .recordings import save

if TYPE_CHECKING:
    from ..backends.replay import Replay

_POLL_SECONDS = 0.01
_SECONDS_BETWEEN_NOTICES = 2.0
_TAIL_LENGTH = 4096
_NOT_OURS = (
    "only a game that this host has started can be retried, since it has to be started again; "
    "`record save FILE`, then `hitstop replay FILE` can"
)


class _WentAnotherWay(Diverged):
    def as_text(self) -> str:
        return (
            f"from tick {self.tick} on, today's code goes another way than the recorded run: {self.message}"
        )


class _Retrying:
    is_under_way = False


async def retry(debugger: Debugger, tick: int | None) -> None:
    """Returns once the new game has been set going to its stop. Raises CommandError."""
    state = debugger.state(_Retrying)
    if state.is_under_way:
        raise CommandError("a retry is under way")
    state.is_under_way = True
    try:
        await _retry(debugger, tick)
    except LocalError as error:
        raise CommandError(str(error)) from error
    except asyncio.CancelledError:
        debugger.on_complaint("the retry was cancelled")
        raise
    finally:
        state.is_under_way = False


async def _retry(debugger: Debugger, tick: int | None) -> None:
    studied = debugger.current or debugger.game
    game = getattr(studied, "origin", None) or studied
    if not (old := game.backend.process):
        raise CommandError(_NOT_OURS)
    if old is not debugger.process:
        raise CommandError("that game has been started again; `games` lists the new one")
    stop_tick = _tick_of_stop(studied)
    replay = await _recording_of(game, old.plan)
    try:
        goal = _choose_tick(replay, game, tick if tick is not None else stop_tick)
        await _Attempt(debugger, replay, old.plan, goal).run()
    except BaseException:
        replay.close()
        raise


def _tick_of_stop(game: Game) -> int | None:
    """None at a crash or a recording's end, where there is nothing left to play."""
    if game.phase is Phase.HELD:
        return None if game.is_past else 0
    if not (stop := game.callstack) or (game.error and game.error.uncaught) or stop.reason == "end":
        return None
    return stop.tick


async def _recording_of(game: Game, plan: LaunchPlan) -> "Replay":
    from ..backends.replay import Replay  # here, so that a launch does not wait for it

    if isinstance(plan.replay, Replay):
        return Replay(plan.replay.copy, is_trusted=True)  # it has been checked
    with TemporaryDirectory() as folder:
        await save(game, path := Path(folder, "run.hitstop"))
        return Replay(str(path), is_trusted=True)


def _choose_tick(replay: "Replay", game: Game, tick: int | None) -> int:
    ended = f"; it has ended early: {replay.why_ended}" if replay.why_ended else ""
    if tick is None and ended:
        raise CommandError(f"name a tick up to {replay.ticks}, the recording's last{ended}")
    if tick is None:
        is_playing = game.phase is Phase.RUNNING and not game.is_past
        return replay.ticks if is_playing else a_second_before_end(replay.notes, replay.ticks)
    if tick > replay.ticks:
        raise CommandError(f"the recording has {counted(replay.ticks, 'tick')}{ended}")
    return tick


class _Attempt:
    def __init__(self, debugger: Debugger, replay: "Replay", old: LaunchPlan, goal: int) -> None:
        self._debugger, self._replay, self._goal = debugger, replay, goal
        self._errors = ""  # the end of its standard error
        seeded = replay.plan(old.python).env
        env = {name: value for name, value in old.env.items() if not (old.replay and name in seeded)}
        self._plan = replace(old, env=env, replay=None)  # which `restart` will use
        *_, path, _, folder = replay.flags()
        flags = ["+retryfile", path, "+retrytick", str(goal), "+replayfolder", folder]
        self._first_plan = replace(self._plan, target=[*old.target, *flags], env=env | seeded)

    async def run(self) -> None:
        debugger, replay = self._debugger, self._replay
        process = debugger.start_process(self._first_plan, self._on_output)
        process.plan = self._plan
        replay.watch(process.pid)
        try:
            outcome = await self._catch_up(process)
            await debugger.kill()
            debugger.prepare_launch(self._plan)
        except BaseException:
            await asyncio.shield(process.kill())
            process.stop_reading()
            raise
        replay.watch(0)
        process.ended.add_done_callback(lambda _: replay.close())  # it has the files that the game wrote
        debugger.adopt(process)
        os.remove(os.path.join(replay.folder, FILE_NAME))
        await debugger.until(lambda: not debugger.is_launching)
        if outcome.message:
            debugger.emit(_WentAnotherWay(outcome.tick, replay.shown(outcome.message)))
        if (game := debugger.current) and game.phase is Phase.HELD:
            with suppress(CommandError):  # a face has set it going
                await game.go(DebugResume(0))

    async def _catch_up(self, process: Process) -> Outcome:
        folder, told_at = self._replay.folder, time.monotonic()
        while not (process.ended.done() or ((outcome := read_outcome(folder)) and outcome.is_good)):
            await asyncio.wait([process.ended], timeout=_POLL_SECONDS)
            if time.monotonic() - told_at > _SECONDS_BETWEEN_NOTICES and (progress := read_progress(folder)):
                told_at = time.monotonic()
                self._debugger.on_notice(f"catching up: tick {progress.tick:,} of {self._goal:,}")
        if not process.ended.done() and outcome:
            return outcome
        process.drain()
        raise CommandError(
            f"{self._describe_failure(process)}; the recording is kept, so `retry` can try again"
        )

    def _describe_failure(self, process: Process) -> str:
        replay, (code, how) = self._replay, describe_end(process.ended.result())
        if (outcome := read_outcome(replay.folder)) and not outcome.is_good:
            return f"the retry ends at tick {outcome.tick} of {self._goal}: {replay.shown(outcome.message)}"
        if how and (progress := read_progress(replay.folder)):
            return f"the retry {how}, after tick {progress.tick} of {self._goal}"
        last_words = "".join(self._errors.strip().splitlines()[-1:])
        return f"today's code does not start: {safe_line(last_words) or how or f'it exits with code {code}'}"

    def _on_output(self, game: Game | None, stream: str, text: str) -> None:
        if stream == "stderr":
            self._errors = (self._errors + text)[-_TAIL_LENGTH:]
        self._debugger.emit(Printed(game, stream, text))
