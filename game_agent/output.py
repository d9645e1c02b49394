"""What the game prints also reaches the host."""

import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ..protocol.messages.output import Output

if TYPE_CHECKING:
    from .agent import Agent

LINK_BACKLOG_BYTES = 64 * 1024  # past this, floods wait in their own queues, and commands stay quick
_MOST_WAITING_CHARACTERS = 4 * 1024 * 1024
_CHARACTERS_IN_A_MESSAGE = 32 * 1024
_STREAM_ERRORS = (AttributeError, OSError, RuntimeError, TypeError, ValueError)  # the game's may be anything


def install(agent: "Agent") -> None:
    forwarder = _Forwarder(agent)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        with suppress(*_STREAM_ERRORS):
            # On the stream itself, so that it stays the object that the game and its handlers hold.
            agent.replace(stream, "write", forwarder.tee(name, stream.write))
            if agent.launch:
                _act_like_a_terminal(stream)
    agent.hooks.poll.add(lambda _: forwarder.send(LINK_BACKLOG_BYTES))
    agent.hooks.stop_begins.add(lambda _: forwarder.flush())
    agent.hooks.exiting.add(forwarder.flush)
    agent.hooks.forked.add(forwarder.start_afresh)


def _act_like_a_terminal(stream: Any) -> None:
    """The game's host reads these pipes. Lines must come at once, and its death must not show."""
    stream.reconfigure(line_buffering=True)
    raw = getattr(stream.buffer, "raw", stream.buffer)
    plain_write = raw.write

    def write(data: bytes) -> Any:
        try:
            return plain_write(data)
        except OSError:
            return len(data)

    raw.write = write


class _Forwarder:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self.start_afresh()

    def start_afresh(self) -> None:
        self._waiting: deque[tuple[str, str]] = deque()
        self._added = self._taken = self._dropped = 0

    def tee(self, name: str, plain_write: Callable[[str], int]) -> Callable[[str], int]:
        def write(text: str, /) -> int:
            written = plain_write(text)
            link = self._agent.link
            if link.has_host and not link.host_reads_output:
                if self._added - self._taken + len(text) <= _MOST_WAITING_CHARACTERS:
                    self._added += len(text)
                    self._waiting.append((name, str.__str__(text)))
                else:
                    self._dropped += len(text)
            return written

        return write

    def flush(self) -> None:
        for stream in (sys.__stdout__, sys.__stderr__) if self._agent.launch else ():
            with suppress(*_STREAM_ERRORS):
                stream.flush()  # type: ignore[union-attr]
        self.send(None)

    def send(self, most_backlog: int | None) -> None:
        link = self._agent.link
        with link.sending:
            while (self._waiting or self._dropped) and (most_backlog is None or link.backlog < most_backlog):
                chunks, limit = [], self._taken + _CHARACTERS_IN_A_MESSAGE
                while self._waiting and self._taken < limit:
                    chunks.append(self._waiting.popleft())
                    self._taken += len(chunks[-1][1])
                joined = [
                    (name, "".join(map(itemgetter(1), run))) for name, run in groupby(chunks, itemgetter(0))
                ]
                dropped, self._dropped = self._dropped, 0
                link.send(Output(joined, dropped))
