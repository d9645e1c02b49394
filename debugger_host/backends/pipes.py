"""Reads the stdout and stderr of a game that the host has started."""

import asyncio
import codecs
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import IncrementalNewlineDecoder
from typing import IO

from ..text import counted
from .standby import Standby
from .suspension import wait_for_suspension

if sys.platform == "win32":
    from .windows_pipes import add_reader, new_pipe, read
else:
    from os import read

_READ_BYTES = 64 * 1024
_NO_STANDBY = "the host was suspended; on Windows, a game that prints has to wait until the host is back"


@contextmanager
def output_pipes() -> Iterator[tuple[dict[str, IO[bytes]], dict[str, int]]]:
    """Our ends, and the game's for as long as it takes to start it."""
    files: dict[str, IO[bytes]] = {}
    ends: dict[str, int] = {}
    with ExitStack() as theirs, ExitStack() as ours:
        for stream in ("stdout", "stderr"):
            if sys.platform == "win32":
                reading, ends[stream] = new_pipe(_READ_BYTES)
            else:
                reading, ends[stream] = os.pipe()
                os.set_blocking(reading, False)
            theirs.callback(os.close, ends[stream])
            files[stream] = ours.enter_context(open(reading, "rb", buffering=0))
        yield files, ends
        ours.pop_all()


class _Pipe:
    def __init__(self, stream: str, file: IO[bytes], encoding: str) -> None:
        self.stream, self.file = stream, file
        # It holds a last CR back, since its LF may come in the next read.
        self.decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), False)


class OutputPipes:
    def __init__(
        self,
        files: dict[str, IO[bytes]],
        encoding: str,
        on_output: Callable[[str, str], None],
        on_notice: Callable[[str], None],
    ) -> None:
        self._pipes = [_Pipe(stream, file, encoding) for stream, file in files.items()]
        self._on_output, self._on_notice = on_output, on_notice
        self._loop = asyncio.get_running_loop()
        self._standby: Standby | None = None
        self._closed = threading.Event()
        if sys.platform == "win32":  # it has no Ctrl-Z
            for pipe in self._pipes:
                add_reader(pipe.file, partial(self._read, pipe))
            say = partial(self._loop.call_soon_threadsafe, on_notice, _NO_STANDBY)
            threading.Thread(target=wait_for_suspension, args=(self._closed, say), daemon=True).start()
        else:
            for pipe in self._pipes:
                self._loop.add_reader(pipe.file, self._read, pipe)
            self._loop.call_soon(self._start_standby)  # not now, when it would compete with the launch

    def drain(self) -> None:
        """Take what the game has printed so far, so that it shows before what happened next."""
        self._take_back()
        for pipe in self._pipes:
            if not pipe.file.closed:
                self._read(pipe)

    def close(self) -> None:
        self._closed.set()
        self._end_standby()
        for pipe in self._pipes:
            self._close(pipe)

    def _read(self, pipe: _Pipe) -> None:
        # What the standby has read is older, so it goes first. A suspension that falls between this check
        # and the read can still put one read out of order, though none is lost.
        self._take_back()
        with suppress(BlockingIOError):
            if not (data := read(pipe.file.fileno(), _READ_BYTES)):
                self._take_back()  # in case the host was suspended just before this read
                self._close(pipe)
            self._show(pipe, data)

    def _show(self, pipe: _Pipe, data: bytes) -> None:
        if text := pipe.decoder.decode(data, final=not data):
            self._on_output(pipe.stream, text)

    def _close(self, pipe: _Pipe) -> None:
        if not pipe.file.closed:
            if sys.platform != "win32":
                self._loop.remove_reader(pipe.file)
            pipe.file.close()
        if all(each.file.closed for each in self._pipes):
            self._end_standby()

    def _start_standby(self) -> None:
        if any(pipe.file.closed for pipe in self._pipes):
            return
        try:
            self._standby = Standby([pipe.file.fileno() for pipe in self._pipes])
        except OSError as error:
            self._give_up_standby(error)
        else:
            self._loop.add_reader(self._standby, self._take_back)

    def _take_back(self) -> None:
        if not self._standby:
            return
        try:
            pieces = self._standby.take_back()
        except OSError as error:
            self._give_up_standby(error)
            return
        for index, data, dropped in pieces:
            pipe = self._pipes[index]
            if dropped:
                pipe.decoder.reset()
                lost = counted(dropped, "byte")
                self._on_notice(
                    f"dropped {lost} that the game wrote to {pipe.stream} while the host was suspended"
                )
            self._show(pipe, data)

    def _give_up_standby(self, error: OSError) -> None:
        self._end_standby()
        self._on_notice(
            f"no process stands by to read the game's output ({error}), so do not suspend the host"
        )

    def _end_standby(self) -> None:
        if standby := self._standby:
            self._standby = None
            self._loop.remove_reader(standby)
            standby.close()
