"""The host's model: its games, its breakpoints, and the events that its faces show."""

import asyncio
import importlib
import os
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ...protocol.key import load_key
from ...protocol.messages import recording
from ...protocol.messages.base import Message, Reply
from ...protocol.messages.breakpoints import BreakpointStates
from ...protocol.messages.control import DebugResume, Resumed, SendCallstack, SendErrorMessage, StopReason
from ...protocol.messages.past import Altered
from ...protocol.messages.session import Disconnect, Notice, Terminating
from ..backends.backend import Backend
from ..backends.hidden import HiddenAgents
from ..backends.launch import LaunchPlan, Process, describe_end
from ..backends.server import RemoteAgent, Server
from ..errors import CommandError
from ..states import StateByType
from ..text import safe_line
from .breakpoint_store import POLL_SECONDS, BreakpointStore
from .broadcast import Broadcast
from .endings import ENDED_BY_HOST, Endings, may_yet_hear_cause
from .events import (
    Changed,
    Diverged,
    Exited,
    Joined,
    Listening,
    Noticed,
    Printed,
    Rejoined,
)
from .game import Game, Phase, Standing
from .sources import Sources
from .topics import Topic
from .validation import is_in_range

_Message = TypeVar("_Message", bound=Message)
_MOST_ENDED_GAMES = 16


class Debugger(Broadcast):
    """Everything here runs on the event loop's thread."""

    def __init__(self, breakpoints: Path, *, holds_games: bool) -> None:
        super().__init__()
        self.holds_games = holds_games  # otherwise a game runs as soon as its breakpoints are in place
        self.steps_into_libraries = False
        self.games: list[Game] = []
        self.current: Game | None = None
        self.process: Process | None = None  # the last that the host started
        self.exit_code = 0
        self.breakpoints = BreakpointStore(breakpoints, self._on_breakpoints_changed, self.on_complaint)
        self.sources = Sources([Path.cwd(), self.breakpoints.path.parent])
        self.before_launch: list[Callable[[LaunchPlan], object]] = []
        self.after_launch: list[Callable[[Process], object]] = []
        self.before_close: list[Callable[[], Awaitable[object]]] = []
        self.before_kill: list[Callable[[Game], Awaitable[object]]] = []
        self.after_close: list[Callable[[], object]] = []
        self.hidden = HiddenAgents()
        self._handlers: dict[type[Message], list[Callable[[Any, Any], object]]] = {}
        self._by_remote: dict[RemoteAgent, Game] = {}
        self._endings = Endings()
        self.state = StateByType().of  # each feature's own record, shared by all games
        self.handle(SendErrorMessage, Game.on_error)
        self.handle(SendCallstack, self._on_callstack)
        self.handle(Resumed, Game.on_resumed)
        self.handle(BreakpointStates, Game.on_breakpoint_states)
        self.handle(Notice, lambda _, notice: self.emit(Noticed(notice.text, notice.is_error)))
        self.handle(Altered, lambda game, _: setattr(game, "is_altered", True))
        self.handle(recording.Diverged, lambda _, news: self.emit(Diverged(news.tick, news.message)))
        self.handle(Disconnect, self._on_disconnect)
        self.handle(Terminating, self._endings.on_terminating)

    # What faces and features call.

    def handle(self, kind: type[_Message], handler: Callable[[Game, _Message], object]) -> None:
        self._handlers.setdefault(kind, []).append(handler)

    @property
    def live_games(self) -> list[Game]:
        """As the user sees them: a game's past stands in for it."""
        return [game.shown for game in self.games if game.shown.is_live]

    @property
    def served_games(self) -> list[Game]:
        """All that need the user's settings: a game that waits in the present, and its past too."""
        return [each for game in self.games for each in (game, game.past) if each and each.is_live]

    @property
    def game(self) -> Game:
        """The current one, for a command that needs it alive."""
        if not self.current:
            raise CommandError(
                "the game ended before it joined" if self.process else "no game has joined yet"
            )
        if not self.current.is_live:
            raise CommandError(f"the game has {self.current.phase.value}")
        return self.current

    @property
    def game_or_ended(self) -> Game:
        """The same, but it may have ended: its past and its histories are still there."""
        return self.current or self.game

    def choose(self, game: Game) -> None:
        self.current = game.shown
        self.emit(Changed(Topic.GAMES))

    async def wait(self) -> None:
        """Until the current game stops or ends."""

        def is_at_rest() -> bool:
            game = self.current
            if game and game.phase is Phase.DETACHED and game.was_launched:
                return False  # we still hear of its end
            return not game or (game.phase is not Phase.RUNNING and not game.is_following)

        await self.until(is_at_rest)

    # Starting and ending.

    def listen(self, address: str, port: int) -> None:
        """Raises LocalError."""
        self.server = Server(address, port, load_key(), self, asyncio.get_running_loop().call_soon_threadsafe)
        self.emit(Listening(self.server.address, self.server.port))
        self.breakpoints.refresh()
        self.spawn(self._poll())

    def launch(self, plan: LaunchPlan) -> None:
        self.prepare_launch(plan)
        if plan.notice:
            self.on_notice(plan.notice)
        self.adopt(self.start_process(plan, lambda *output: self.emit(Printed(*output))))

    def prepare_launch(self, plan: LaunchPlan) -> None:
        for prepare in self.before_launch:
            prepare(plan)

    def start_process(self, plan: LaunchPlan, on_output: Callable[[Game | None, str, str], None]) -> Process:
        process = Process(
            plan, lambda stream, text: on_output(self._game_of(process), stream, text), self.on_notice
        )
        self.server.launches.add(process.token)
        process.start(self.server.address, self.server.port)
        return process

    def adopt(self, process: Process) -> None:
        """Its game is to be the one that the host has started."""
        self.process, self.exit_code = process, 0
        process.ended.add_done_callback(lambda _: self._on_process_end(process))
        for follow in self.after_launch:
            follow(process)
        importlib.import_module("...protocol.connection", __package__)  # slow, so do it as the game starts

    @property
    def is_launching(self) -> bool:
        return bool(self.process and not self.process.ended.done() and not self._game_of(self.process))

    async def restart(self) -> None:
        if not self.process:
            raise CommandError(
                "only a game that `hitstop run` started can be restarted; start it again yourself"
            )
        await self.kill()
        self.launch(self.process.plan)
        await self.until(lambda: not self.is_launching)

    async def kill(self) -> None:
        """Ends the process that the host started."""
        if process := self.process:
            if (game := self._game_of(process)) and game.is_live:
                for prepare in self.before_kill:
                    await prepare(game)
            await process.kill()

    async def kill_other(self, game: Game) -> None:
        """Ends a game of this user's on this machine that the host has not started."""
        for prepare in self.before_kill:
            await prepare(game)
        if game.is_live:
            with suppress(OSError):
                os.kill(game.info.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._end(game, None, ENDED_BY_HOST)

    async def detach(self, game: Game, reason: str = "detach") -> None:
        game.send(Disconnect(reason))
        await game.backend.flush()
        if game.is_live:
            self._leave(game, Phase.DETACHED)

    async def close(self) -> None:
        """Ends the game that the host started, unless it was detached, and lets any other run on."""
        for prepare in self.before_close:
            await prepare()
        if self.process and not ((game := self._game_of(self.process)) and game.phase is Phase.DETACHED):
            await self.kill()
        await asyncio.gather(*(self.detach(game, "quit") for game in self.live_games))
        for task in self._tasks:
            task.cancel()
        if self.process:
            self.process.stop_reading()
        self.server.close()
        for tidy in self.after_close:
            self.faults.guard(tidy)

    # What the server calls.

    def on_join(self, remote: RemoteAgent) -> None:
        if not self.hidden.takes(remote):
            is_launched = self.is_launching and self.process and remote.info.launch == self.process.token
            self.admit(Backend(remote, self.process if is_launched else None))

    def admit(self, backend: Backend) -> Game:
        remote, former = backend.remote, self._replaced_by(backend.remote)
        was_current = former is not None and former is self.current
        if former:
            backend.process = former.backend.process
            self._leave(former, Phase.ENDED)
        game = Game(self.games[-1].number + 1 if self.games else 1, backend, self)
        is_first = not self.live_games
        gone = [
            each
            for each in self.games
            if not each.past and (each.phase is Phase.ENDED or not (each.is_live or each.was_launched))
        ][:-_MOST_ENDED_GAMES]
        self.games = [*(each for each in self.games if each not in gone), game]
        self._by_remote[remote] = game
        if was_current or (not former and (is_first or game.was_launched)):
            self.current = game
        if former:
            game.phase = Phase.RUNNING  # to the user it is one run, which they have set going
        self.breakpoints.refresh()
        game.use_breakpoints(self.breakpoints.active)
        self.emit(Joined(game))  # features send their settings now, before the game's first line
        if former and remote.info.held:
            game.send(DebugResume(0))
        elif game.phase is Phase.HELD and not (self.holds_games and game is self.current):
            self.spawn(game.let_run())
        return game

    def serve(self, game: Game, standing: Standing) -> None:
        """Gives a replay another process. To the user it is the same game."""
        self._by_remote.pop(game.backend.remote, None)
        self._by_remote[standing.backend.remote] = game
        game.stand(standing)
        self.sources.forget(game)
        game.use_breakpoints(self.breakpoints.active)
        self.emit(Rejoined(game))

    def dismiss(self, past: Game) -> None:
        self._by_remote.pop(past.backend.remote, None)
        past.leave(Phase.ENDED)

    def _replaced_by(self, remote: RemoteAgent) -> Game | None:
        same = (
            game for game in self.served_games if game.backend.is_process(remote.address, remote.info.pid)
        )
        return next(same, None) if remote.info.after_exec else None

    def on_message(self, remote: RemoteAgent, message: Message) -> None:
        if not (game := self._by_remote.get(remote)):
            self.hidden.on_message(remote, message)
            return
        if not is_in_range(message):
            game.on_out_of_range(message)
            return
        if isinstance(message, Reply):
            self._drain()
            game.backend.on_reply(message)
        for handler in self._handlers.get(type(message), ()):
            self.faults.guard(handler, game, message)

    def on_fault(self, error: Exception) -> None:
        self.faults.report(error)

    # Following the games.

    def _on_callstack(self, game: Game, callstack: SendCallstack) -> None:
        self._drain()
        current = self.current
        is_taken = current and current.phase is Phase.STOPPED and not current.is_following
        if not is_taken and not (game.is_following and callstack.reason is StopReason.PAUSE):
            self.current = game
        game.on_callstack(callstack)

    def _on_disconnect(self, game: Game, goodbye: Disconnect) -> None:
        if goodbye.reason == "exec":
            how = safe_line(f"has turned into {goodbye.detail}, which runs without the debugger")
            if game.was_launched:  # we still hear of its end
                self.on_notice(f"{game.info.name} {how}")
                self._leave(game, Phase.DETACHED)
            else:
                self._end(game, None, how)
        elif goodbye.reason != "exit":
            self.on_complaint(f"the agent in {game.info.name} had a fault and detached\n{goodbye.detail}")
            self._leave(game, Phase.DETACHED)
        elif not game.was_launched:  # otherwise the process's own code follows
            self._end(game, goodbye.code)

    def _on_process_end(self, process: Process) -> None:
        process.drain()
        code, how = describe_end(process.ended.result())
        game = self._game_of(process)
        if process.was_killed:
            code, how = 0, ENDED_BY_HOST
            self._endings.killed_launches.add(process.token)
        if process is self.process:
            self.exit_code = code
        is_abrupt = bool(how) and not process.was_killed
        self._end(game, None if process.was_killed else code, how, is_abrupt=is_abrupt)

    def _end(self, game: Game | None, code: int | None, how: str = "", *, is_abrupt: bool = False) -> None:
        if game:
            game.exit_code = code
            self._leave(game, Phase.ENDED)
        self.emit(Exited(game, code, how, is_abrupt))

    def _leave(self, game: Game, phase: Phase) -> None:
        self._by_remote.pop(game.backend.remote, None)
        game.leave(phase)
        if game is self.current and (others := self.live_games):
            self.choose(next((each for each in others if each.phase is Phase.STOPPED), others[0]))

    def _game_of(self, process: Process) -> Game | None:
        return next((game for game in reversed(self.games) if game.backend.process is process), None)

    def _drain(self) -> None:
        if self.process:
            self.process.drain()

    def _on_breakpoints_changed(self) -> None:
        for game in self.served_games:
            self.faults.guard(game.use_breakpoints, self.breakpoints.active)
        self.emit(Changed(Topic.BREAKPOINTS))

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            self.faults.guard(self.breakpoints.poll)
            for game in self.served_games:
                self.faults.guard(self._check_on, game)

    def _check_on(self, game: Game) -> None:
        if game.origin:  # its spawner tells of its end
            return
        cause = self._endings.cause_of(game)
        if how := game.backend.how_it_vanished(cause):
            if cause or not may_yet_hear_cause(game, self.games):
                self._end(game, None, how, is_abrupt=not cause)
        elif game.is_silent != game.backend.is_silent:
            game.is_silent = not game.is_silent
            news = "is silent: busy in native code, suspended or cut off" if game.is_silent else "is back"
            if game.is_silent and (places := game.evaluated_at):
                news += (
                    f". If the condition or log field at {' or '.join(places[:3])} holds the GIL, "
                    "nothing can interrupt it; `restart` or `quit` ends a launched game"
                )
            self.emit(Noticed(f"{game.info.name} {news}"))
