"""The host's end of a spawner, which is the process that starts replays, and of each of those."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ...protocol.messages.base import Message, Reply, Request
from ...protocol.messages.past import (
    NO_FIRST_LINE,
    EndReplay,
    FollowRecording,
    ReplayEnded,
    ReplayProgress,
    ReplayStarting,
    ScoutTick,
    StartReplay,
)
from ..errors import CommandError
from .backend import Backend
from .hidden import HiddenAgents, Listener
from .launch import Process, describe_end, new_launch
from .server import RemoteAgent

_MOST_NEWS = 1000
_GONE_SECONDS = 15
_Reply = TypeVar("_Reply", bound=Reply)


class HiddenAgent:
    """From its launch to its end."""

    def __init__(self, hidden: HiddenAgents, launch: str, process: Process | None) -> None:
        self.launch = launch
        self.why_gone = ""
        self.news: list[Message] = []  # what it has sent of its own accord
        self._hidden, self._process = hidden, process
        self._backend: Backend | None = None
        self._has_come_or_gone = asyncio.Event()
        hidden.expect(launch, self._on_join)

    async def backend(self) -> Backend:
        """Once it has joined. Raises CommandError."""
        await self._has_come_or_gone.wait()
        if self.why_gone or not self._backend:
            raise CommandError(self.why_gone)
        return self._backend

    async def fall_silent(self) -> None:
        """Returns when it has gone, or has not answered for so long that it would have given the host up."""
        unheard = 0.0
        while not self.why_gone and unheard < _GONE_SECONDS:
            await asyncio.sleep(1)
            unheard = self._backend.remote.silence if self._backend else unheard + 1

    async def ask(self, request: Request, kind: type[_Reply]) -> _Reply:
        return await (await self.backend()).ask(request, kind)

    def lose(self, why: str) -> None:
        """Whatever waits for it fails with `why`."""
        self.why_gone = self.why_gone or why
        self._hidden.forget(self.launch)
        self._has_come_or_gone.set()
        if self._backend:
            self._backend.close(self.why_gone)
            self._backend.remote.drop()

    def on_news(self, message: Message) -> None:
        if len(self.news) < _MOST_NEWS:
            self.news.append(message)

    def _on_join(self, remote: RemoteAgent) -> Listener:
        backend = self._backend = Backend(remote, self._process)
        self._has_come_or_gone.set()
        return lambda message: (
            backend.on_reply(message) if isinstance(message, Reply) else self.on_news(message)
        )


class Spawner(HiddenAgent):
    def __init__(self, hidden: HiddenAgents, launch: str, process: Process | None) -> None:
        """It has no `process` if a live game starts it."""
        super().__init__(hidden, launch, process)
        self.progress = 0  # the tick of the replay that has last told
        self.on_crash: Callable[[HiddenAgent], object] = lambda replay: None
        self._replays: dict[str, HiddenAgent] = {}
        self._is_following = False

    async def start(self, tick: int, *, unless_at: int = -1, is_ahead: bool = False) -> HiddenAgent | None:
        """A replay that is held at that tick's end. None if one at `unless_at` had better run on."""
        replay = HiddenAgent(self._hidden, new_launch(), self._process)
        self._replays[replay.launch] = replay
        try:
            answer = await self.ask(StartReplay(replay.launch, tick, unless_at, is_ahead), ReplayStarting)
            if answer.is_started:
                if not (await replay.backend()).info.held:
                    raise CommandError("a replay has run on before the host could take it; try again")
                return replay
        except BaseException:
            self.end(replay)
            raise
        self.end(replay)
        return None

    async def follow(self, *, is_growing: bool) -> None:
        (await self.backend()).send(FollowRecording(is_growing))
        self._is_following = True

    def scout(self, tick: int) -> None:
        if self._is_following and self._backend:
            with suppress(CommandError):
                self._backend.send(ScoutTick(tick))

    def end(self, replay: HiddenAgent) -> None:
        replay.lose("the replay has moved on")
        if self._replays.pop(replay.launch, None) and self._backend:
            with suppress(CommandError):
                self._backend.send(EndReplay(replay.launch))

    def lose(self, why: str) -> None:
        super().lose(why)
        while self._replays:
            self._replays.popitem()[1].lose(why)

    def on_news(self, message: Message) -> None:
        if isinstance(message, ReplayProgress) and message.launch in self._replays:
            self.progress = message.tick
        elif isinstance(message, ReplayEnded) and (replay := self._replays.pop(message.launch, None)):
            code, how = describe_end(message.returncode)
            if code == NO_FIRST_LINE:
                how = "does not get to the game's first line, since the recording holds too little"
            replay.lose(f"the replay {how or f'ended with code {code}'}")
            self.on_crash(replay)
