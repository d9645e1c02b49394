"""What the game prints also reaches the host."""

import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any

from ...protocol.messages.output import Output
from ..runtime.hooks import Hooks
from ..runtime.outbox import Outbox, Policy
from ..runtime.patcher import Patcher

_MOST_WAITING_CHARACTERS = 4 * 1024 * 1024
_CHARACTERS_IN_A_MESSAGE = 32 * 1024
_STREAM_ERRORS = (AttributeError, OSError, RuntimeError, TypeError, ValueError)  # the game's may be anything


class OutputTee:
    def __init__(self, hooks: Hooks, outbox: Outbox, *, is_started_by_host: bool) -> None:
        self._outbox = outbox
        self._waiting = outbox.queue(Policy(self._pack, _MOST_WAITING_CHARACTERS, _CHARACTERS_IN_A_MESSAGE))
        patcher = Patcher(until=hooks.detached)
        for name in ("stdout", "stderr"):
            stream = getattr(sys, name)
            with suppress(*_STREAM_ERRORS):
                # On the stream itself, so that it stays the object that the game and its handlers hold.
                patcher.replace(stream, "write", self._tee(name, stream.write))
                if is_started_by_host:
                    _act_like_a_terminal(stream)
        if is_started_by_host:
            hooks.stop_begins.add(_flush_streams)
            hooks.exiting.add(_flush_streams)

    def _tee(self, name: str, plain_write: Callable[[str], int]) -> Callable[[str], int]:
        def write(text: str, /) -> int:
            written = plain_write(text)
            if self._outbox.has_host and not self._outbox.host_reads_output and isinstance(text, str):
                text = str.__str__(text)
                for start in range(0, len(text), _CHARACTERS_IN_A_MESSAGE):
                    part = text[start : start + _CHARACTERS_IN_A_MESSAGE]
                    self._waiting.add((name, part), len(part))
            return written

        return write

    def _pack(self, chunks: list[tuple[str, str]]) -> Output:
        joined = [(name, "".join(map(itemgetter(1), run))) for name, run in groupby(chunks, itemgetter(0))]
        return Output(joined, self._waiting.take_dropped().size)


def _act_like_a_terminal(stream: Any) -> None:
    """The host reads this pipe. Lines must come at once, and a write must not fail once the host has gone."""
    stream.reconfigure(line_buffering=True)
    raw = getattr(stream.buffer, "raw", stream.buffer)
    plain_write = raw.write

    def write(data: bytes) -> Any:
        try:
            return plain_write(data)
        except OSError:
            return len(data)

    Patcher().replace(raw, "write", write)  # for good: the host may also go after a `detach`


def _flush_streams() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with suppress(*_STREAM_ERRORS):
            stream.flush()  # type: ignore[union-attr]
