"""The host's breakpoints: those of the watched file, and those that an editor keeps for itself."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...breakpoints.file import Document, FileError, read_document, write_document
from ...breakpoints.matching import ends_with, split_path
from ...breakpoints.model import Breakpoint, Entry

POLL_SECONDS = 0.05


class BreakpointStore:
    def __init__(self, path: Path, changed: Callable[[], None], complain: Callable[[str], None]) -> None:
        self.path = path.absolute()
        self._name = str(path)
        self._changed, self._complain = changed, complain
        self._document = Document()
        self._unsaved: dict[str, list[Breakpoint]] = {}
        self._loaded_stamp: object = ()
        self._seen_stamp: object = ()
        self._failure = ""

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys([*self._document.entries, *map(Entry, self.unsaved)]))

    @property
    def unsaved(self) -> list[Breakpoint]:
        return [point for points in self._unsaved.values() for point in points]

    @property
    def active(self) -> list[Breakpoint]:
        return [entry.breakpoint for entry in self.entries if entry.enabled]

    @property
    def problems(self) -> list[str]:
        lines = [f"{self._name}, line {number}: {cause}" for number, cause in self._document.problems]
        return [self._failure] if self._failure else lines

    def poll(self) -> None:
        """A change counts once it has stood still for one poll, so a half-saved file is never read."""
        before, self._seen_stamp = self._seen_stamp, file_stamp(self.path)
        if before == self._seen_stamp:
            self.refresh()

    def refresh(self) -> None:
        if (stamp := file_stamp(self.path)) == self._loaded_stamp:
            return
        self._loaded_stamp, known = stamp, set(self.problems)
        try:
            self._document, self._failure = read_document(self.path), ""
        except FileError as error:
            self._failure = str(error)
        for problem in [each for each in self.problems if each not in known][:20]:
            self._complain(problem)
        self._changed()

    def set_unsaved(self, group: str, points: list[Breakpoint]) -> None:
        self._unsaved[group] = points
        self._changed()

    def add(self, entry: Entry) -> None:
        """Replaces any entry at the same place, except that a log point and a stop can share a line."""

        def is_replaced(other: Entry) -> bool:
            mine, theirs = entry.breakpoint, other.breakpoint
            return is_same_place(mine, theirs) and bool(mine.log) == bool(theirs.log)

        self.refresh()
        if old := next(filter(is_replaced, self._document.entries), None):
            self.edit(lambda each: entry if each == old else each)
        else:
            self._save(self._document.with_entry(entry))

    def remove(self, entries: list[Entry]) -> None:
        chosen = set(entries)
        self.edit(lambda each: None if each in chosen else each)

    def set_enabled(self, entries: list[Entry], enabled: bool) -> None:
        chosen = set(entries)
        self.edit(lambda each: replace(each, enabled=enabled) if each in chosen else each)

    def edit(self, change: Callable[[Entry], Entry | None]) -> None:
        self.refresh()
        self._save(self._document.edited(change))

    def _save(self, document: Document) -> None:
        if document == self._document:
            return
        self._document = document
        try:
            if self._failure:
                raise FileError(self._failure)
            write_document(self.path, document)
            self._loaded_stamp = file_stamp(self.path)
        except FileError as error:
            self._complain(f"{error}; the change holds, but is not saved")
        self._changed()


def file_stamp(path: Path) -> object:
    """Differs after any save, also one that replaces the file by a rename."""
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def is_same_place(one: Breakpoint, other: Breakpoint) -> bool:
    return one.line == other.line and split_path(one.source) == split_path(other.source)


def is_in_file(point: Breakpoint, file: str) -> bool:
    return not point.is_function and ends_with(split_path(file), split_path(point.source))
