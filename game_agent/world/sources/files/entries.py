"""What `os.scandir` gives in a replay. Python's own classes can only be made from a real folder."""

import os
from collections.abc import Iterator
from typing import Any, Self

from ...source import Call


class DirEntry:
    stat: Call  # the door that the real class has

    def __init__(
        self, folder: Any, name: str, inode: int, is_dir: bool, is_file: bool, is_link: bool
    ) -> None:
        folder = "." if folder is None else "" if isinstance(folder, int) else os.fspath(folder)
        self.name: Any = os.fsencode(name) if isinstance(folder, bytes) else name
        self.path: Any = os.path.join(folder, self.name)
        self._inode, self._is_dir, self._is_file, self._is_link = inode, is_dir, is_file, is_link

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return os.DirEntry  # for `isinstance`

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def inode(self) -> int:
        return self._inode

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is_dir and (follow_symlinks or not self._is_link)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is_file and (follow_symlinks or not self._is_link)

    def is_symlink(self) -> bool:
        return self._is_link

    def is_junction(self) -> bool:
        return False


class ScandirIterator:
    def __init__(self, entries: list[DirEntry]) -> None:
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
