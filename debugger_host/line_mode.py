"""The face for scripts and pipes: one command a line in, plain text or JSON out."""

import asyncio
import json
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from .backends import liveness
from .backends.terminals import is_terminal
from .commands import Runner, parse
from .errors import CommandError
from .model.debugger import Debugger
from .model.events import Event, Json, Printed, Rejoined, Stopped
from .model.game import Phase
from .text import safe_lines

_LOOK_SECONDS = 1.0
_SIGNAL_SECONDS = 0.5


class LineMode:
    def __init__(self, debugger: Debugger, *, as_json: bool) -> None:
        self._debugger = debugger
        self._runner = Runner(debugger)
        self._as_json = as_json
        self._lines: deque[str] = deque()  # that have come, and wait for their turn
        self._has_all_lines = False
        self._has_news = asyncio.Event()
        self._awaits_stop = False
        self._is_mid_line = False
        self._is_flush_due = False
        self._is_interrupted = False  # by a Ctrl-C that has had no effect yet
        sys.stdout.reconfigure(  # type: ignore[union-attr]
            encoding=None if is_terminal(1) else "utf-8", errors="backslashreplace", write_through=False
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
        interrupted = threading.Event()

        def on_signal(*_: object) -> None:
            loop.call_soon_threadsafe(interrupted.set)
            loop.call_soon_threadsafe(self._on_interrupt)

        signal.signal(signal.SIGINT, on_signal)
        threading.Thread(target=_read_lines, args=(loop, self._take, interrupted), daemon=True).start()
        while not self._debugger.has_quit.is_set() and (self._lines or not self._has_all_lines):
            if self._lines:
                await self.give(self._lines.popleft())
            else:
                self._has_news.clear()
                await self._has_news.wait()

    def _take(self, line: str | None) -> None:
        if line is None:
            self._has_all_lines = True
        elif line.strip() and not line.lstrip().startswith("#"):
            self._lines.append(line)
            self._quit_if_silent(line)
        self._has_news.set()
        self._feed_running_game()

    def _feed_running_game(self) -> None:
        """A game that waits for a line never stops, so its input does not wait behind `continue`."""
        debugger = self._debugger
        if not self._awaits_stop:
            return
        while self._lines and _is_for_the_game(self._lines[0]):
            line = self._lines.popleft()
            self._runner.submit(parse(line), self.show, debugger.on_complaint, stop_seconds=0)
        if self._has_all_lines and not any(map(_is_for_the_game, self._lines)):
            if given := debugger.process and debugger.process.input:
                asyncio.get_running_loop().call_soon(given.close)  # after those jobs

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
        self._awaits_stop = invocation.command.runs and invocation.command.name != "retry"  # a new process
        try:
            self._feed_running_game()
            while not job.done():
                await asyncio.wait([job], timeout=_LOOK_SECONDS if may_give_up else None)
                if not job.done() and (game := debugger.current) and game.seems_hung:
                    debugger.on_complaint(
                        f"{game.info.name} has been silent for {liveness.LOST_SECONDS:.0f} s, perhaps in a "
                        f"condition or a log field, so `{invocation.command.name}` waits no longer"
                    )
                    break
        finally:
            self._awaits_stop = False
            job.cancel()  # if the host is ending
        self._is_interrupted = False

    def _quit_if_silent(self, line: str) -> None:
        """A `quit` that answers the news of a silent game does not wait behind a command that never ends."""
        if (game := self._debugger.current) and game.is_silent and _name_of(line) == "quit":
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


def _name_of(line: str) -> str:
    try:
        return parse(line).command.name
    except CommandError:
        return ""


def _is_for_the_game(line: str) -> bool:
    return line.lstrip().startswith(("input", "eof")) and _name_of(line) in ("input", "eof")


def _strict_json(plain: Json) -> str:
    """JSON has no NaN and no infinity, so they become null."""
    try:
        return json.dumps(plain, allow_nan=False)
    except ValueError:
        return json.dumps(json.loads(json.dumps(plain), parse_constant=lambda _: None))


def _read_lines(
    loop: asyncio.AbstractEventLoop, take: Callable[[str | None], None], interrupted: threading.Event
) -> None:
    with suppress(RuntimeError):  # the host has gone first
        # A file of our own, since Python aborts at exit if a thread is still inside `sys.stdin`.
        with suppress(OSError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as commands:
            while (line := commands.readline()) or _was_cut_short(loop, interrupted):
                loop.call_soon_threadsafe(take, line)
        loop.call_soon_threadsafe(take, None)


def _was_cut_short(loop: asyncio.AbstractEventLoop, interrupted: threading.Event) -> bool:
    """At Ctrl-C a console of Windows ends the read as if the input had ended, and then sends the signal."""
    if sys.platform != "win32" or not is_terminal(0):
        return False
    has_waited = threading.Event()
    loop.call_soon_threadsafe(loop.call_later, _SIGNAL_SECONDS, has_waited.set)  # the loop may be held up
    has_waited.wait()
    if was_interrupted := interrupted.is_set():
        interrupted.clear()
    return was_interrupted
