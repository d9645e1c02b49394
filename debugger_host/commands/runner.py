"""How every face runs a command, and cancels one.

A job is a task that is inside a `Runner`: a command, or an editor's request that runs the game's code. Jobs
take turns, because a game can only be told to cancel whatever it is evaluating now.

To cancel a job that has its turn and waits for a game, the game is told, and its answer ends the job. Any
other job is only waiting, so its task is cancelled.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from ..errors import CommandError
from ..faults import describe
from ..features.rewind import return_to_present
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.game import Game, Phase
from .table import Invocation

_MOST_WAITING = 100
_RETRY_SECONDS = 0.05


@dataclass
class _Job:
    invocation: Invocation | None = None
    turn: asyncio.Lock | None = None  # while it holds one
    is_being_cancelled: bool = False


class Runner:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._jobs: dict[asyncio.Task[object], _Job] = {}
        self._turns: WeakValueDictionary[Game | None, asyncio.Lock] = WeakValueDictionary()

    @property
    def is_busy(self) -> bool:
        """A command is working out its answer. Waiting for the game's next stop does not count."""
        return bool(self._debugger.search) or any(
            job.turn and job.invocation and not job.invocation.command.runs for job in self._jobs.values()
        )

    # Running.

    async def run(self, invocation: Invocation) -> Result | None:
        """At once. Raises CommandError. One that runs the game returns once it runs, and with no result."""
        debugger, found = self._debugger, invocation.command
        if not invocation.argument and found.arguments and not found.arguments.startswith("["):
            raise CommandError(f"usage: {found.usage}")
        debugger.breakpoints.refresh()  # so that a save just before a command always counts
        with self._job() as job:
            job.invocation = invocation
            answer = await found.action(debugger, invocation.argument)
        if found.runs:
            return_to_present(debugger)
        if answer is None and found.runs:
            return None
        return replace(answer if isinstance(answer, Result) else Result(answer or ""), command=found.name)

    def submit(
        self,
        invocation: Invocation,
        on_result: Callable[[Result], object],
        on_error: Callable[[str], object],
        *,
        stop_seconds: float | None,
    ) -> asyncio.Task[object]:
        """Runs it after those submitted before.

        If it sets the game going, the next waits for a stop: for `stop_seconds`, or with None for ever.
        """
        debugger, found = self._debugger, invocation.command

        async def work() -> None:
            try:
                if not found.is_urgent and len(self._jobs) > _MOST_WAITING:
                    raise CommandError("too many commands are waiting; Ctrl-C drops them")
                turn = nullcontext() if found.is_urgent else self.turn()
                async with turn:
                    if result := await self.run(invocation):
                        on_result(result)
                    if found.runs and stop_seconds != 0 and not debugger.has_quit.is_set():
                        with suppress(TimeoutError):
                            async with asyncio.timeout(stop_seconds):
                                await debugger.wait()
            except Exception as error:
                on_error(describe(error))

        task = debugger.spawn(work())
        self._jobs[task] = _Job()  # now, so that it can be cancelled before it starts
        task.add_done_callback(self._jobs.pop)
        return task

    @asynccontextmanager
    async def turn(self, game: Game | None = None) -> AsyncIterator[None]:
        """Jobs that name a game wait only for that game's, so one that hangs holds up no other."""
        lock = self._turns.setdefault(game, asyncio.Lock())
        with self._job() as job:
            async with lock:
                job.turn = lock
                try:
                    yield
                finally:
                    job.turn = None

    @contextmanager
    def _job(self) -> Iterator[_Job]:
        task = asyncio.current_task()
        assert task
        if task in self._jobs:
            yield self._jobs[task]
            return
        self._jobs[task] = _Job()
        try:
            yield self._jobs[task]
        finally:
            del self._jobs[task]

    # Cancelling.

    def cancel(self, task: asyncio.Task[object]) -> None:
        """A task that is no job is left alone."""
        if not (job := self._jobs.get(task)):
            return
        game = self._game_answering(task) if job.turn and not self._debugger.search else None
        if game and not game.is_silent:
            if not job.is_being_cancelled:
                job.is_being_cancelled = True
                self._debugger.spawn(self._cancel_in_game(task, job))
            return
        if game:
            game.cancel()  # it reads this when it is back
        task.cancel()

    def cancel_turn(self, game: Game) -> None:
        """Cancels the job that has this game's turn."""
        for task, job in self._jobs.items():
            if job.turn and job.turn is self._turns.get(game):
                self.cancel(task)

    def cancel_all(self) -> bool:
        """What Ctrl-C does first. False if nothing was under way, but for a wait for the next stop."""
        game, was_busy = self._debugger.current, self.is_busy
        for task in self._jobs:
            self.cancel(task)
        if game and game.is_answering and game.phase is Phase.STOPPED and not was_busy:
            game.cancel()  # an evaluation that is no job, such as a property that a pane shows
            return True
        return was_busy

    def _game_answering(self, task: asyncio.Task[object]) -> Game | None:
        return next((game for game in self._debugger.live_games if task in game.backend.askers), None)

    async def _cancel_in_game(self, task: asyncio.Task[object], job: _Job) -> None:
        """Again and again, since a game ignores a cancel that comes before it has begun the request."""
        while job.turn and (game := self._game_answering(task)):
            game.cancel()
            await asyncio.wait([task], timeout=_RETRY_SECONDS)
        job.is_being_cancelled = False
