"""`retry`. A new process catches up unseen by the faces, and then takes the old game's place."""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...breakpoints.patience import patiently
from ...protocol.errors import LocalError
from ...recording import seeding
from ...recording.outcome import FILE_NAME, REHEARSAL_FILE_NAME, Outcome, read_outcome, read_progress
from ...recording.pace import a_second_before_end
from ..backends.launch import Environment, LaunchPlan, Process, describe_end
from ..backends.replay import Replay
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Diverged, Event, Exited, Json, Printed, Searching
from ..model.game import Game, Phase
from ..text import counted, safe_line
from .recordings import Tape, save
from .rehearsal import rehearse
from .ticks import TickHistory

_POLL_SECONDS = 0.01
_PROGRESS_SECONDS = 1.0
_TAIL_CHARACTERS = 4096
_SEEDS = seeding.VARIABLE, seeding.FORMER


class _WentAnotherWay(Diverged):
    def as_text(self) -> str:
        return f"at tick {self.tick} today's code goes another way than the recorded run: {self.message}"


class _MadeWay(Exited):
    """A script takes `exited` for the end of its run, and `retry` has yet to stop."""

    def as_json(self) -> Json:
        return {"event": "notice", "message": self.as_text()}


def _as_shown(event: Event) -> Event:
    is_ours = isinstance(event, Exited) and event.code is None and not event.is_abrupt
    return _MadeWay(**vars(event)) if is_ours else event


async def retry(debugger: Debugger, tick: int | None) -> None:
    """Returns at the new game's stop. Raises CommandError."""
    with debugger.searching("`retry`", _as_shown):
        try:
            await _retry(debugger, tick)
        except LocalError as error:
            raise CommandError(str(error)) from error
    await debugger.wait()
    if not (debugger.current and debugger.current.is_live):
        raise CommandError("the game has ended just as the retry arrived")


async def _retry(debugger: Debugger, tick: int | None) -> None:
    shown = debugger.game_or_ended
    game = shown.run
    _check_startable(game)
    tick = _tick_of_stop(shown) if tick is None else tick
    replay = await _recording_of(game)
    try:
        _check_newest(debugger, game)
        attempt = _Attempt(debugger, replay, _plan_of(game, replay), _choose_tick(replay, game, tick))
        process, outcome = await attempt.arrive()
    except BaseException:
        replay.close()
        raise
    await asyncio.shield(debugger.spawn(attempt.let_in(process, outcome, game)))


def _check_startable(game: Game) -> None:
    if not (game.backend.process or game.is_local):
        raise CommandError(
            "a game on another machine, or another user's, cannot be started again from here; "
            "`record save FILE`, and `retry` in `hitstop replay FILE` where the game's code is"
        )
    if game.phase is Phase.DETACHED:
        raise CommandError("the game has detached, and runs on by itself")


def _check_newest(debugger: Debugger, game: Game) -> None:
    own, newest = game.backend.process, debugger.process
    if newest and newest is not own and (own or not newest.ended.done()):
        raise CommandError("the host has started another game since; `games` lists it")


def _tick_of_stop(game: Game) -> int | None:
    """None at a live crash, where there is nothing left to play."""
    if game.phase is Phase.HELD:
        return None if game.is_past else 0
    has_crashed = game.error and game.error.uncaught and not game.is_past
    return game.callstack.tick if game.callstack and not has_crashed else None


async def _recording_of(game: Game) -> Replay:
    if (process := game.backend.process) and isinstance(process.plan.replay, Replay):
        return Replay(process.plan.replay.copy, is_trusted=True)  # it has been checked
    with TemporaryDirectory() as folder:
        await save(game, path := Path(folder, "run.hitstop"))
        return Replay(str(path), is_trusted=True)


def _choose_tick(replay: Replay, game: Game, tick: int | None) -> int:
    ended = f", and ends before the game did: {replay.why_ended}" if replay.why_ended else ""
    if tick is None and not ended:
        is_playing = game.phase is Phase.RUNNING and not game.is_past
        return replay.ticks if is_playing else a_second_before_end(replay.notes, replay.ticks)
    if tick is None or tick > replay.ticks:
        raise CommandError(f"the recording has {counted(replay.ticks, 'tick')}{ended}; name one of them")
    return tick


def _plan_of(game: Game, replay: Replay) -> LaunchPlan:
    """A plain one, which `restart` will use."""
    if process := game.backend.process:
        plan = process.plan
        return replace(plan, env=_without_seeds(plan.env), replay=None) if plan.replay else plan
    state = game.state(Tape).state
    assert state
    plan = replay.plan(state.python, game.info.engine, replay.header.cwd)
    return replace(plan, agent=state.agent, env=_without_seeds(_environment_of(game)), replay=None)


def _environment_of(game: Game) -> Environment:
    """As it was started, with its display. For one that has ended, the host's has to do."""
    import psutil  # here, so that a launch does not wait for it

    with suppress(psutil.Error):
        if game.is_live:
            return dict(psutil.Process(game.info.pid).environ())
    return {}


def _without_seeds(env: Environment) -> Environment:
    return {name: value for name, value in env.items() if name not in _SEEDS}


class _Attempt:
    def __init__(self, debugger: Debugger, replay: Replay, plan: LaunchPlan, goal: int) -> None:
        self._debugger, self._replay, self._plan, self._goal = debugger, replay, plan, goal
        self._errors = ""  # the end of its standard error

    async def arrive(self) -> tuple[Process, Outcome]:
        try:
            return await self._arrive()
        except CommandError:
            if not os.path.exists(os.path.join(self._replay.folder, REHEARSAL_FILE_NAME)):
                raise
        await rehearse(self._debugger, self._replay, self._plan, self._goal)
        return await self._arrive("+replaymode", "rehearsed")

    async def _arrive(self, *mode: str) -> tuple[Process, Outcome]:
        debugger, process = self._debugger, self._start(*mode)
        try:
            outcome = await self._catch_up(process)
            await debugger.kill()
            debugger.prepare_launch(self._plan)
        except BaseException:
            await asyncio.shield(process.kill())
            process.stop_reading()
            raise
        return process, outcome

    def _start(self, *mode: str) -> Process:
        replay, plan = self._replay, self._plan
        *_, path, _, folder = replay.flags()
        flags = ["+retryfile", path, "+retrytick", str(self._goal), "+replayfolder", folder, *mode]
        first = replace(plan, target=[*plan.target, *flags], env=plan.env | replay.plan(plan.python).env)
        process = self._debugger.start_process(first, self._on_output)
        process.plan = plan
        replay.watch(process.pid)
        return process

    async def let_in(self, process: Process, outcome: Outcome, old: Game) -> None:
        debugger, replay = self._debugger, self._replay
        debugger.adopt(process)
        if old.is_live and not old.was_launched:
            await debugger.kill_other(old)
        replay.watch(0)
        process.ended.add_done_callback(lambda _: replay.close())  # it has the files that the game wrote
        patiently(lambda: os.remove(os.path.join(replay.folder, FILE_NAME)))
        await debugger.until(lambda: not debugger.is_launching)
        if debugger.current and debugger.current is not old:
            debugger.current.state(TickHistory).begin_times_at(self._goal)
        if outcome.message:
            debugger.emit(_WentAnotherWay(outcome.tick, replay.shown(outcome.message)))
        if (game := debugger.current) and game.phase is Phase.HELD:
            await game.let_run()

    async def _catch_up(self, process: Process) -> Outcome:
        folder, told_at = self._replay.folder, time.monotonic()
        while not process.ended.done():
            if (outcome := read_outcome(folder)) and outcome.is_good:
                return outcome
            if time.monotonic() - told_at > _PROGRESS_SECONDS and (progress := read_progress(folder)):
                told_at = time.monotonic()
                where = f"tick {progress.tick:,} of {self._goal:,}"
                self._debugger.emit(Searching(f"`retry`: catching up, {where}; Ctrl-C ends it"))
            await asyncio.wait([process.ended], timeout=_POLL_SECONDS)
        process.drain()
        raise CommandError(f"{self._describe_failure(process)}; the recording is kept for another `retry`")

    def _describe_failure(self, process: Process) -> str:
        replay, (code, how) = self._replay, describe_end(process.ended.result())
        if (outcome := read_outcome(replay.folder)) and not outcome.is_good:
            return f"the retry ends at tick {outcome.tick} of {self._goal}: {replay.shown(outcome.message)}"
        if how and (progress := read_progress(replay.folder)):
            return f"the retry {how}, after tick {progress.tick} of {self._goal}"
        last_words = "".join(self._errors.strip().splitlines()[-1:])
        if how and not last_words:
            return f"the retry {how}"
        return f"today's code does not start: {safe_line(last_words) or f'it exits with code {code}'}"

    def _on_output(self, game: Game | None, stream: str, text: str) -> None:
        if stream == "stderr":
            self._errors = (self._errors + text)[-_TAIL_CHARACTERS:]
        self._debugger.emit(Printed(game, stream, text))
