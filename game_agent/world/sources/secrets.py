"""Keeps Hitstop's keys out of a recording, wherever the game has read them."""

import os
from contextlib import suppress

from ....protocol import key

_FILES = ("key", "recording-key")
_MOST_FILE_BYTES = 4096


class Secrets:
    """A key is stored as a mark, and a replay puts today's key in its place."""

    def __init__(self) -> None:
        self._by_mark: dict[bytes, bytes] = {}
        self._add(key.VARIABLE, os.fsencode(os.environ.get(key.VARIABLE, "")))

    @classmethod
    def of_today(cls) -> "Secrets":
        secrets = cls()
        for name in _FILES:
            with suppress(OSError):
                secrets._add(name, key.key_path().with_name(name).read_bytes())
        return secrets

    def hide_in_file(self, path: str, data: bytes) -> bytes:
        """A key file is known by its name, since to ask for its folder would slow every start."""
        if key.MIN_LENGTH <= len(data) <= _MOST_FILE_BYTES:
            for folder, name in map(os.path.split, (path, os.path.realpath(path))):
                if name in _FILES and os.path.basename(folder) == "hitstop":
                    self._add(name, data)
        return self.hide(data)

    def hide(self, data: bytes) -> bytes:
        for mark, secret in list(self._by_mark.items()):
            data = data.replace(secret, mark)
        return data

    def restore(self, data: bytes) -> bytes:
        for mark, secret in self._by_mark.items():
            data = data.replace(mark, secret)
        return data

    def _add(self, name: str, text: bytes) -> None:
        if len(text.strip()) >= key.MIN_LENGTH:
            self._by_mark[f"<withheld by Hitstop: {name}>".encode()] = text.strip()
