"""Gives commands one at a time, so that keys typed ahead of a stop still count."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ..commands import Invocation, execute, parse
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.game import Phase

_STEP_SECONDS = 2.0  # the next command waits so long for a step to end
_CONTINUE_SECONDS = 0.1
_MOST_WAITING = 100


class Runner:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._turn = asyncio.Lock()
        self._waiting: list[asyncio.Task[object]] = []
        self.under_way: Invocation | None = None
        self.repeatable = ""

    def give(self, line: str, on_answer: Callable[[str, bool], None]) -> asyncio.Task[object]:
        """`on_answer` gets the command's text, and whether that is an error."""
        with suppress(CommandError):
            self.repeatable = line if parse(line).command.repeats else self.repeatable
        task = self._debugger.spawn(self._give(line, on_answer))
        self._waiting.append(task)
        task.add_done_callback(self._waiting.remove)
        return task

    def interrupt(self) -> bool:
        """Cancels an evaluation, and the commands behind it. False if there was nothing to cancel."""
        game, is_busy = self._debugger.current, bool(self.under_way and not self.under_way.command.runs)
        is_evaluating = bool(game and game.is_answering and (is_busy or game.phase is Phase.STOPPED))
        is_heard = is_evaluating and bool(game and not game.is_silent)
        for task in self._waiting[is_heard:]:  # the game's answer ends the first
            task.cancel()
        if game and is_evaluating:
            game.cancel()
        return is_evaluating or is_busy

    async def _give(self, line: str, on_answer: Callable[[str, bool], None]) -> None:
        try:
            invocation = parse(line)
            if invocation.command.name in ("pause", "quit"):
                await self._execute(invocation, on_answer)
                return
            if len(self._waiting) > _MOST_WAITING:
                raise CommandError("too many commands are waiting; Ctrl-C drops them")
            async with self._turn:
                self.under_way = invocation
                try:
                    await self._execute(invocation, on_answer)
                    await self._settle(invocation)
                finally:
                    self.under_way = None
        except CommandError as error:
            on_answer(str(error), True)

    async def _execute(self, invocation: Invocation, on_answer: Callable[[str, bool], None]) -> None:
        if (result := await execute(self._debugger, invocation)) and result.value:
            on_answer(result.value, False)

    async def _settle(self, invocation: Invocation) -> None:
        if invocation.command.runs:
            with suppress(TimeoutError):
                is_step = invocation.command.name != "continue"
                async with asyncio.timeout(_STEP_SECONDS if is_step else _CONTINUE_SECONDS):
                    await self._debugger.wait()
