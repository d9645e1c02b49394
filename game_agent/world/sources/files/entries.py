"""What `os.scandir` gives in a replay. Python's own classes can only be made from a real folder."""

import os
from collections.abc import Iterator
from typing import Any, Self

from ...source import Call


class DirEntry:
    stat: Call  # the door that the real class has

    def __init__(self, given: Any, folder: str, name: str, *details: Any) -> None:
        """`given` is the folder as the game has spelt it."""
        given = "." if given is None else "" if isinstance(given, int) else os.fspath(given)
        self.name: Any = os.fsencode(name) if isinstance(given, bytes) else name
        self.path: Any = os.path.join(given, self.name)
        self.full_path = os.path.join(folder, name)
        self._inode, self._is_dir, self._is_file, self._is_link = details

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return os.DirEntry  # for `isinstance`

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def inode(self) -> int:
        return int(self._inode)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return bool(self._is_dir) and (follow_symlinks or not self._is_link)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return bool(self._is_file) and (follow_symlinks or not self._is_link)

    def is_symlink(self) -> bool:
        return bool(self._is_link)

    def is_junction(self) -> bool:
        return False


class ScandirIterator:
    def __init__(self, entries: list[DirEntry]) -> None:
        self.entries = entries
        self._rest: Iterator[DirEntry] = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> DirEntry:
        return next(self._rest)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._rest = iter(())
