"""The files that a recorded run made. Today's disk has them from the start, too soon for today's code."""

import os
from collections.abc import Iterable
from typing import Any

from ...tape import Fact

_OPENINGS = ("open", "os.open")
_TO_A_NEW_NAME = ("os.mkdir", "os.rename", "os.replace", "os.link", "os.symlink", "_winapi.CopyFile2")


class Made:
    """Its paths are the recorded run's."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.paths: set[str] = set()
        self._is_new: dict[str, bool] = {}  # the run had not found it there before
        for fact in facts:
            if type(fact.key) is not tuple or not fact.key or fact.failed or fact.data is False:
                continue
            path, is_made = _subject_of(fact)
            self._is_new.setdefault(path, is_made)
            if is_made:
                self.paths.add(path)

    def is_new(self, path: str) -> bool:
        """It or a folder above it."""
        while not self._is_new.get(path):
            if path == (path := os.path.dirname(path)):
                return False
        return True


def _subject_of(fact: Fact) -> tuple[Any, bool]:
    name, key, _, data = fact
    if type(key[-1]) is tuple:  # a change, with a key for each of its paths
        return key[-1][0], name in _TO_A_NEW_NAME
    if name in _OPENINGS:  # for one that is only written, the data has the size that it had
        return key[0], bool(key[1] & os.O_CREAT) and data[1] == 0
    return key[0], len(key) == 1 and data is None and name != "a database"  # native code has saved it
