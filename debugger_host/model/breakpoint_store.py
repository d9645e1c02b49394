"""The host's breakpoints: those of the watched file, and those that an editor keeps for itself."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from pathlib import Path

from ...breakpoints.file import Document, FileError, read_document
from ...breakpoints.matching import ends_with, split_path
from ...breakpoints.model import Breakpoint, Entry
from ...breakpoints.saving import save_change, tidy

POLL_SECONDS = 0.05
_MOST_COMPLAINTS = 20
_TEMPORARY = "tbreak"  # the group of those that stop once


class BreakpointStore:
    def __init__(self, path: Path, changed: Callable[[], None], complain: Callable[[str], None]) -> None:
        self.path = path.absolute()
        self._name = str(path)
        self._changed, self._complain = changed, complain
        self._on_disk = self._document = Document()  # they differ by the changes that could not be saved
        self._unsaved: dict[str, list[Breakpoint]] = {}
        self._loaded_stamp: object = ()
        self._seen_stamp: object = ()
        self._failure = ""
        self._is_locked = False  # the end of a lock does not show in the stamp
        tidy(self.path)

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
        is_known = (stamp := file_stamp(self.path)) == self._loaded_stamp
        if is_known and not self._is_locked:
            return
        self._loaded_stamp, known, self._is_locked = stamp, set(self.problems), False
        try:
            found = read_document(self.path, waits=not is_known)
            self._on_disk, self._document, self._failure = found, self._with_held_changes(found), ""
        except FileError as error:
            self._failure, self._is_locked = str(error), isinstance(error.__cause__, PermissionError)
            if is_known and self._is_locked:
                return
        problems = [each for each in self.problems if each not in known]
        for problem in problems[:_MOST_COMPLAINTS]:
            self._complain(problem)
        if len(problems) > _MOST_COMPLAINTS:
            self._complain(
                f"{self._name}: … {len(problems) - _MOST_COMPLAINTS:,} more; `breakpoints` lists them"
            )
        self._changed()

    def set_unsaved(self, group: str, points: list[Breakpoint]) -> None:
        self._unsaved[group] = points
        self._changed()

    @property
    def temporary(self) -> list[Breakpoint]:
        return self._unsaved.get(_TEMPORARY, [])

    def set_temporary(self, points: list[Breakpoint]) -> None:
        if points != self.temporary:
            self.set_unsaved(_TEMPORARY, points)

    def add(self, entry: Entry) -> None:
        self._save(lambda document: document.with_entry(entry))

    def put(self, entry: Entry, comment: str) -> Entry | None:
        """Returns the entry at the same place that it replaces. A log point and a stop can share a line."""
        replaced = None

        def is_rival(other: Entry) -> bool:
            mine, theirs = entry.breakpoint, other.breakpoint
            return is_same_place(mine, theirs) and bool(mine.log) == bool(theirs.log)

        def change(document: Document) -> Document:
            nonlocal replaced
            replaced = None if entry in document.entries else next(filter(is_rival, document.entries), None)
            return document.edited(lambda each: entry if each == replaced else each).with_entry(
                entry, comment
            )

        self._save(change)
        return replaced

    def remove(self, entries: list[Entry]) -> None:
        chosen = set(entries)
        self.edit(lambda each: None if each in chosen else each)

    def set_enabled(self, entries: list[Entry], enabled: bool) -> None:
        chosen = set(entries)
        self.edit(lambda each: replace(each, enabled=enabled) if each in chosen else each)

    def edit(self, change: Callable[[Entry], Entry | None]) -> None:
        changed = (change(Entry(each)) for each in self.temporary)
        self.set_temporary([each.breakpoint for each in changed if each and each.enabled])
        self._save(lambda document: document.edited(change))

    def _save(self, change: Callable[[Document], Document]) -> None:
        self.refresh()
        if (wanted := change(self._document)) == self._document:
            return
        try:
            saved = save_change(self.path, lambda found: change(self._with_held_changes(found)))
            self._on_disk = self._document = saved
        except FileError as error:
            self._document = wanted
            self._complain(f"{error}; the change holds, but is not saved")
        self._changed()

    def _with_held_changes(self, found: Document) -> Document:
        """A change that could not be saved outlasts others' saves, and is written with our next."""
        if found == self._on_disk:
            return self._document
        saved, held = set(self._on_disk.entries), self._document.entries
        if removed := saved.difference(held):
            found = found.edited(lambda each: None if each in removed else each)
        return reduce(Document.with_entry, (each for each in held if each not in saved), found)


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
