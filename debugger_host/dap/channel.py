"""Messages on stdin and stdout. Each has a thread, so a busy editor holds up neither host nor game."""

import asyncio
import itertools
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from .framing import Decoder, Json, Malformed, encode

MAX_UNREAD_BYTES = 16 * 1024 * 1024  # past this, no request is taken until the editor has read more
_READ_BYTES = 64 * 1024
_GOODBYE_SECONDS = 2.0


class Channel:
    def __init__(self, on_message: Callable[[Json | Malformed], None], on_end: Callable[[], None]) -> None:
        self._on_message, self._on_end = on_message, on_end
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count(1)
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._queued_bytes = self._written_bytes = 0
        self._has_written = threading.Condition()
        self._output = os.dup(1)
        os.dup2(2, 1)  # so that nothing else in this process can write to the editor
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def unread_bytes(self) -> int:
        return self._queued_bytes - self._written_bytes

    def send(self, message: Json) -> int:
        number = next(self._numbers)
        data = encode({"seq": number, **message})
        self._queued_bytes += len(data)
        self._outbox.put(data)
        return number

    def close(self) -> None:
        self._outbox.put(b"")
        self._writer.join(_GOODBYE_SECONDS)

    def _read(self) -> None:
        decoder, was_taken = Decoder(), threading.Semaphore(0)

        def deliver(messages: list[Json | Malformed]) -> None:
            was_taken.release()
            for message in messages:
                self._on_message(message)

        # A file of our own, since Python aborts at exit if a thread is still inside `sys.stdin`.
        with suppress(OSError, RuntimeError), open(0, "rb", buffering=0, closefd=False) as stream:
            while data := stream.read(_READ_BYTES):
                self._loop.call_soon_threadsafe(deliver, decoder.feed(data))
                was_taken.acquire()
                with self._has_written:
                    self._has_written.wait_for(lambda: self.unread_bytes < MAX_UNREAD_BYTES)
        self._end()

    def _write(self) -> None:
        with suppress(OSError), open(self._output, "wb") as stream:
            while data := self._outbox.get():
                stream.write(data)
                if self._outbox.empty():
                    stream.flush()
                with self._has_written:
                    self._written_bytes += len(data)
                    self._has_written.notify()
        self._end()

    def _end(self) -> None:
        with suppress(RuntimeError):  # the host has gone first
            self._loop.call_soon_threadsafe(self._on_end)
