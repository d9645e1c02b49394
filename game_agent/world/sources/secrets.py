"""Keeps Hitstop's keys out of a recording, wherever the game has read them."""

import os
from contextlib import suppress

from ....protocol import key


class Secrets:
    """A key is stored as a mark, and a replay puts today's key in its place."""

    def __init__(self) -> None:
        self._by_mark = {b"<withheld: Hitstop's variable>": os.fsencode(os.environ.get(key.VARIABLE, ""))}
        for name in ("key", "recording-key"):
            with suppress(OSError):
                text = key.key_path().with_name(name).read_bytes()
                self._by_mark[f"<withheld: Hitstop's {name} file>".encode()] = text
        self._by_mark = {
            mark: text.strip() for mark, text in self._by_mark.items() if len(text.strip()) >= key.MIN_LENGTH
        }

    def hide(self, data: bytes) -> bytes:
        for mark, secret in self._by_mark.items():
            data = data.replace(secret, mark)
        return data

    def restore(self, data: bytes) -> bytes:
        for mark, secret in self._by_mark.items():
            data = data.replace(mark, secret)
        return data
