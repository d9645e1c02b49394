"""The link and the process that serve a game now."""

import asyncio
import itertools
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ...protocol.errors import LocalError
from ...protocol.messages.base import Failure, Message, Reply, Request
from ...protocol.wire import SILENCE_SECONDS
from ..errors import CommandError
from . import liveness
from .launch import Process
from .server import RemoteAgent

_FLUSH_POLL_SECONDS = 0.005
_Reply = TypeVar("_Reply", bound=Reply)


class _OpenRequest(NamedTuple):
    reply: asyncio.Future[Reply]
    asker: asyncio.Task[object] | None


class Backend:
    """It lasts through reconnections, and ends with its process. A `Game` keeps what outlasts that."""

    def __init__(self, remote: RemoteAgent, process: Process | None) -> None:
        self.info = remote.info
        self.remote = remote
        self.process = process  # if the host started it
        self._found_process = None if process or remote.info.is_replay else liveness.find_process(remote)
        self._why_closed = ""
        self._numbers = itertools.count(1)
        self._open: dict[int, _OpenRequest] = {}

    @property
    def is_local(self) -> bool:
        """It is the same user's process on this machine."""
        return bool(self.process or self._found_process)

    @property
    def is_silent(self) -> bool:
        return self.remote.silence > liveness.silent_seconds()

    def is_process(self, address: str, pid: int) -> bool:
        return (self.remote.address, self.info.pid) == (address, pid)

    def how_it_vanished(self, known_cause: str) -> str:
        """Empty unless it has gone without a goodbye. A process that the host started reports its own end."""
        silence, found = self.remote.silence, self._found_process
        if silence > liveness.CHECK_SECONDS and found and not liveness.is_alive(found):
            return known_cause or "ended without a goodbye: it crashed, was killed, or called os._exit"
        if known_cause and silence > liveness.SILENT_SECONDS and not self.is_local:
            return known_cause
        if silence > liveness.LOST_SECONDS and not self.is_local:
            return f"was lost after {liveness.LOST_SECONDS:.0f} s of silence; if it crashed, see its log"
        return ""

    @property
    def askers(self) -> list[asyncio.Task[object] | None]:
        """The tasks that wait for a reply."""
        return [each.asker for each in self._open.values()]

    def send(self, message: Message) -> None:
        try:
            self.remote.send(message)
        except (LocalError, OverflowError) as error:
            raise CommandError(str(error)) from error

    async def ask(self, request: Request, kind: type[_Reply]) -> _Reply:
        if self._why_closed:
            raise CommandError(self._why_closed)
        number = next(self._numbers)
        self.send(replace(request, request=number))
        self._open[number] = _OpenRequest(asyncio.get_running_loop().create_future(), asyncio.current_task())
        try:
            reply = await self._open[number].reply
        finally:
            del self._open[number]
        if not isinstance(reply, kind):
            raise CommandError(reply.message if isinstance(reply, Failure) else "the game gave a wrong reply")
        return reply

    def on_reply(self, reply: Reply) -> bool:
        """False if nobody waits for it."""
        if not (waiting := self._open.get(reply.request)) or waiting.reply.done():
            return False
        waiting.reply.set_result(reply)
        return True

    async def flush(self) -> None:
        """Until what has been sent has arrived, or cannot. Hanging up sooner would lose it."""
        found = self._found_process
        for _ in range(int(SILENCE_SECONDS / _FLUSH_POLL_SECONDS)):
            if self.remote.is_flushed or self._why_closed or (found and not liveness.is_alive(found)):
                return
            await asyncio.sleep(_FLUSH_POLL_SECONDS)

    def close(self, reason: str) -> None:
        """Each open request fails with `reason`."""
        self.remote.is_forgotten, self._why_closed = True, reason
        for number in list(self._open):
            self.on_reply(Failure(reason, request=number))
