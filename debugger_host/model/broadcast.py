"""How the model's news reaches faces and features, and how they wait for it."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from ...protocol.messages.control import SendCallstack
from ..errors import CommandError
from ..faults import Faults
from .events import Changed, Event, Noticed, Running, Searching, Stopped
from .game import Game
from .topics import Topic

Filter = Callable[[Event], Event | None]  # it may change an event, or drop it


class Broadcast:
    def __init__(self) -> None:
        self.has_quit = asyncio.Event()
        self.faults = Faults(self.on_complaint)
        self.search = ""  # the command that is on its way through the past, if any
        self._as_shown: Filter | None = None
        self._listeners: list[Callable[[Event], object]] = []
        self._tasks: set[asyncio.Task[object]] = set()
        self._something_happened = asyncio.Event()

    def subscribe(self, listener: Callable[[Event], object]) -> None:
        self._listeners.append(listener)

    def emit(self, event: Event) -> None:
        self.wake()
        if shown := self._as_shown(event) if self._as_shown else event:
            for listener in self._listeners:
                self.faults.guard(listener, shown)

    def wake(self) -> None:
        self._something_happened.set()

    async def until(self, condition: Callable[[], object]) -> None:
        """Returns once `condition` holds. It is tried after each event, and each `wake`."""
        while not condition():
            self._something_happened.clear()
            await self._something_happened.wait()

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
        """Run in the background. A failure becomes an error event."""

        def done(task: asyncio.Task[object]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.faults.report(error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)
        return task

    @contextmanager
    def searching(self, what: str, as_shown: Filter) -> Iterator[None]:
        """For a command that may be long on its way. There is one at a time, and Ctrl-C ends it."""
        if self.search:
            raise CommandError(f"{self.search} is under way; Ctrl-C ends it")
        self.search, self._as_shown = what, as_shown
        try:
            yield
        except asyncio.CancelledError:
            if not self.has_quit.is_set():
                self.on_complaint(f"{what} was cancelled")
            raise
        finally:
            self.search, self._as_shown = "", None
            self.emit(Searching(""))

    # What a game calls.

    def on_stopped(self, game: Game, callstack: SendCallstack) -> None:
        self.emit(Stopped(game, callstack, game.error))

    def on_running(self, game: Game) -> None:
        self.emit(Running(game))

    def on_change(self, topic: Topic) -> None:
        self.emit(Changed(topic))

    def on_notice(self, text: str) -> None:
        self.emit(Noticed(text))

    def on_complaint(self, text: str) -> None:
        self.emit(Noticed(text, is_error=True))
