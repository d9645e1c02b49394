"""Which of a game's files a written path means, whatever system either was spelled on."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

Parts = tuple[str, ...]


def split_path(path: str) -> Parts:
    parts: list[str] = []
    for part in re.split(r"[/\\]", unicodedata.normalize("NFC", re.sub(r"^[A-Za-z]:", "", path))):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return tuple(parts)


def is_absolute(path: str) -> bool:
    return re.match(r"([A-Za-z]:)?[/\\]|~[/\\]", path) is not None


def folded_name(path: str) -> str:
    """A file's name as a key that every matching spelling shares."""
    return "".join(split_path(path)[-1:]).casefold()


def ends_with(parts: Parts, tail: Parts) -> bool:
    return bool(tail) and parts[-len(tail) :] == tail


@dataclass(frozen=True)
class Spellings:
    """The names of one loaded file."""

    full: tuple[Parts, ...]  # as loaded, and with symlinks resolved
    relative: Parts  # below the folder that it was imported from
    is_library: bool

    def folded(self) -> "Spellings":
        return Spellings(tuple(map(_fold, self.full)), _fold(self.relative), self.is_library)


class Named(Protocol):
    @property
    def spellings(self) -> Spellings: ...


File = TypeVar("File", bound=Named)


class AmbiguousCase(Exception):
    """Only files in another letter case match, and there are several."""


def match_path(path: str, files: Sequence[File], in_project: Callable[[Parts], bool]) -> list[File]:
    """The files that `path` means. `in_project` says whether the game has an unloaded file that ends so."""
    wanted = split_path(path)
    absolute = is_absolute(path)
    if exact := _best(wanted, absolute, [(file, file.spellings) for file in files], in_project):
        return exact
    found = _best(_fold(wanted), absolute, [(file, file.spellings.folded()) for file in files], in_project)
    names = sorted({"/".join(file.spellings.relative) for file in found})
    if len(names) > 1:
        raise AmbiguousCase(
            f"only its letter case differs from {' and '.join(names)}; spell it as one of them"
        )
    return found


def _best(
    wanted: Parts, absolute: bool, files: list[tuple[File, Spellings]], in_project: Callable[[Parts], bool]
) -> list[File]:
    ending = [(file, names) for file, names in files if any(ends_with(full, wanted) for full in names.full)]
    if own := [file for file, names in ending if not names.is_library]:
        return own
    # An engine's player.py must not catch a breakpoint meant for the game's own, which loads later.
    if ending and not in_project(wanted):
        return [file for file, _ in ending]
    if not absolute:
        return []
    # Another machine's project root: what lies below the import folder must agree.
    moved = [
        (file, len(names.relative))
        for file, names in files
        if ends_with(wanted, names.relative) and (len(names.relative) > 1 or not names.is_library)
    ]
    longest = max((length for _, length in moved), default=0)
    if not moved or (longest < len(wanted) and in_project(wanted[-longest - 1 :])):
        return []
    return [file for file, length in moved if length == longest]


def _fold(parts: Parts) -> Parts:
    return tuple(part.casefold() for part in parts)
