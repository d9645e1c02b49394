"""The face for scripts and pipes: one command a line in, plain text or JSON out."""

import asyncio
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from .backends import liveness
from .commands import Runner, parse
from .errors import CommandError
from .model.debugger import Debugger
from .model.events import Event, Json, Printed, Rejoined, Stopped
from .model.game import Phase
from .text import safe_lines

_LOOK_SECONDS = 1.0


class LineMode:
    def __init__(self, debugger: Debugger, *, as_json: bool) -> None:
        self._debugger = debugger
        self._runner = Runner(debugger)
        self._as_json = as_json
        self._is_mid_line = False
        self._is_flush_due = False
        self._is_interrupted = False  # by a Ctrl-C that has had no effect yet
        sys.stdout.reconfigure(  # type: ignore[union-attr]
            encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace", write_through=False
        )
        debugger.subscribe(self.show)

    def show(self, event: Event) -> None:
        self._is_interrupted &= not isinstance(event, Stopped)
        if isinstance(event, Rejoined):
            return
        if self._as_json:
            if plain := event.as_json():
                self._write(_strict_json(plain) + "\n")
        elif isinstance(event, Printed):
            self._write(safe_lines(event.text))
            self._is_mid_line = not event.text.endswith("\n")
        elif text := event.as_text():
            self._write("\n" * self._is_mid_line + safe_lines(text) + "\n")
            self._is_mid_line = False

    def _write(self, text: str) -> None:
        with suppress(OSError):  # the flush finds out
            sys.stdout.write(text)
        if not self._is_flush_due:
            self._is_flush_due = True
            asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        self._is_flush_due = False
        try:
            sys.stdout.flush()
        except OSError:  # nobody reads us any more, as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self._debugger.has_quit.set()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self._on_interrupt))
        lines: asyncio.Queue[str | None] = asyncio.Queue()

        def take(line: str | None) -> None:
            lines.put_nowait(line)
            self._quit_if_silent(line or "")

        threading.Thread(target=_read_lines, args=(loop, take), daemon=True).start()
        while not self._debugger.has_quit.is_set() and (line := await lines.get()) is not None:
            if line.strip() and not line.lstrip().startswith("#"):
                await self.give(line)

    async def give(self, line: str) -> None:
        """Returns once the command has answered, or the game that it set going has stopped."""
        debugger = self._debugger
        try:
            invocation = parse(line)
        except CommandError as error:
            debugger.on_complaint(str(error))
            return
        await debugger.until(lambda: not debugger.is_launching)
        if invocation.command.needs_game:
            await debugger.until(lambda: debugger.games or debugger.process)
        seconds = 0 if invocation.in_background else None
        may_give_up = invocation.command.name not in ("quit", "restart", "sleep")
        job = self._runner.submit(invocation, self.show, debugger.on_complaint, stop_seconds=seconds)
        try:
            while not job.done():
                await asyncio.wait([job], timeout=_LOOK_SECONDS if may_give_up else None)
                if not job.done() and (game := debugger.current) and game.seems_hung:
                    debugger.on_complaint(
                        f"{game.info.name} has been silent for {liveness.LOST_SECONDS:.0f} s, perhaps in a "
                        f"condition or a log field, so `{invocation.command.name}` waits no longer"
                    )
                    break
        finally:
            job.cancel()  # if the host is ending
        self._is_interrupted = False

    def _quit_if_silent(self, line: str) -> None:
        """A `quit` that answers the news of a silent game does not wait behind a command that never ends."""
        if (game := self._debugger.current) and game.is_silent and line.strip():
            with suppress(CommandError):
                if parse(line).command.name == "quit":
                    self._debugger.has_quit.set()

    def _on_interrupt(self) -> None:
        """Ctrl-C cancels an evaluation, or else pauses the game, or else quits; so does a second."""
        if self._debugger.search:
            self._runner.cancel_all()
            return
        with suppress(CommandError):
            game = self._debugger.game
            is_busy = game.is_answering or game.phase is Phase.RUNNING
            if is_busy and not game.is_silent and not self._is_interrupted:
                self._is_interrupted = True
                if game.is_answering and (self._runner.is_busy or not game.may_be_running):
                    self._runner.cancel_all()
                else:
                    game.pause()
                return
        self._debugger.has_quit.set()


def _strict_json(plain: Json) -> str:
    """JSON has no NaN and no infinity, so they become null."""
    try:
        return json.dumps(plain, allow_nan=False)
    except ValueError:
        return json.dumps(json.loads(json.dumps(plain), parse_constant=lambda _: None))


def _read_lines(loop: asyncio.AbstractEventLoop, take: Callable[[str | None], None]) -> None:
    with suppress(RuntimeError):  # the host has gone first
        # A file of our own, since Python aborts at exit if a thread is still inside `sys.stdin`.
        with suppress(OSError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as commands:
            for line in commands:
                loop.call_soon_threadsafe(take, line)
        loop.call_soon_threadsafe(take, None)
