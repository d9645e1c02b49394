"""The disk as a replay has it. Whatever the game writes goes to a copy in the replay's own folder.

Where the recording has a fact, that is the answer. Edited code may ask for what it lacks. It gets what the
game has written in this replay, or else what the recording holds, or else today's. The user gets today's
only of a library's own files.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .....protocol.errors import LocalError
from ....runtime.project import Project, Provenance
from ...gate import gate
from ...looks import is_looking, refuse
from ...tape import Tape
from ..secrets import Secrets
from . import true_os
from .assets import checksums, is_media, may_be_made
from .disk import (
    ASSETS_NOTE,
    FILES_NOTE,
    FOLDER,
    Contents,
    Disk,
)
from .made import Made
from .places import Copies, Move


class Overlay(Disk):
    def __init__(
        self, secrets: Secrets, tape: Tape, folder: str, move: Move, cwd: str, project: Project
    ) -> None:
        super().__init__(secrets)
        self._project = project
        self.source_at: Callable[[str], str] = lambda path: ""  # the recorded text of a file of code
        self._tape, self._move, self._is_test = tape, move, tape.is_test
        self._copies = Copies(os.path.join(folder, "files"))
        self.as_now = move.as_now
        self._cwd = move.as_now(cwd)
        self._own: set[str] = set()  # the game has written or removed these, so the copies are the truth
        self._made = Made(tape.all_facts())
        self._lacks_start: set[str] = set()  # the game has only added to these
        self._found: dict[tuple[str, int, int], str] = {}
        self._assets: dict[tuple[str, int, int], int | bytes] = {}
        tape.each_note(ASSETS_NOTE, self._learn_assets)
        for notes in reversed(tape.notes(FILES_NOTE)) if tape.is_test else ():
            for path, digest in notes:
                if not path.endswith(".py"):
                    self.place_of(move.as_now(path), digest)

    def _learn_assets(self, rows: list[Any]) -> None:
        for path, size, time, proof in rows:
            if not isinstance(self._assets.get((path, size, time)), bytes):
                self._assets[path, size, time] = proof

    def doubt_assets(self) -> None:
        """After a long wait each is checked again at its next use."""
        self._found.clear()

    def cwd(self) -> str:
        return self._cwd

    def key(self, path: str, *details: object) -> object:
        """None is no fact's key."""
        if self._is_todays(path) or (path in self._own and self._is_off_the_record()):
            return None
        return self._move.as_then(path), *details

    def key_of_listing(self, path: str, *details: object) -> object:
        """A test keeps the recorded order, also in a folder that the game has made."""
        return (self._move.as_then(path), *details) if self._is_test else self.key(path, *details)

    def _is_todays(self, path: str) -> bool:
        """A test runs today's code, with the pictures and sounds that come with it."""
        if not self._is_test or self._move.as_then(path) in self._made.paths:
            return False
        return path.endswith(".py") or (is_media(path) and not may_be_made(self._move.within_game(path)))

    def _is_off_the_record(self) -> bool:
        return self._is_test or gate.is_aside

    def place_of(self, path: str, contents: Contents) -> str:
        """A real file that has those contents."""
        if isinstance(contents, tuple):
            proof = self._assets.get((self._move.as_then(path), *contents))
            if not isinstance(proof, bytes):
                return self._find_asset(path, contents)
            contents = proof
        if isinstance(contents, bytes):
            try:
                self._lacks_start.discard(path)
                return self._copies.put(path, self.secrets.restore(self._tape.kept(contents)))
            except LocalError as error:
                self._tape.give_up(str(error))
        return self._copies.make_folder(path) if contents == FOLDER else self.visible(path)

    def visible(self, path: str) -> str:
        """Where it is if the recording does not say. There may be nothing there."""
        copy = self._copies.place(path)
        if path in self._own or true_os.isfile(copy) or self._made.is_new(self._move.as_then(path)):
            return copy
        if is_looking() and not self._is_librarys(path):
            if true_os.isdir(copy):
                return copy
            asset = next((it for key, it in self._found.items() if key[0] == path), "")
            return asset or self.source_at(path) or refuse(path)
        today = self._move.find(path)
        return copy if true_os.isdir(copy) and not true_os.lexists(today) else today

    def writable(self, path: str, *, keeps_contents: bool = True) -> str:
        visible = self.visible(path) if keeps_contents else ""
        copy = self._copies.make_room(path)
        if not keeps_contents:
            self._lacks_start.discard(path)
        elif visible != copy and true_os.isfile(visible):
            true_os.copyfile(visible, copy)
        self._own.add(path)
        return copy

    def restore(self, path: str, files: dict[str, bytes | None] | None, suffixes: tuple[str, ...]) -> str:
        """A database, from `LiveDisk.snapshot`. Without one, it is as the replay has left it."""
        for suffix in suffixes:
            if files and not (path in self._own and self._is_off_the_record()):
                if digest := files.get(suffix):
                    self.place_of(path + suffix, digest)
                else:
                    self._copies.remove(path + suffix)
            self.writable(path + suffix, keeps_contents=not files)
        return self._copies.place(path)

    def restore_held(self, path: str, suffixes: tuple[str, ...]) -> str:
        """For the user."""
        if not any(path + suffix in self._own for suffix in suffixes):
            refuse(path)
        return self._copies.place(path)

    def _is_librarys(self, path: str) -> bool:
        return self._project.provenance_of(path, path) is not Provenance.GAME

    def problem_with(self, path: str, version: tuple[int, int]) -> str:
        """Empty if today's disk has that asset."""
        proof = self._assets.get((path, *version))
        if (path, *version) not in self._found and not isinstance(proof, bytes):
            places = list(filter(true_os.isfile, self._move.candidates(path)))
            if not (place := next((it for it in places if _has(it, version[0], proof)), "")):
                return f"the asset {path} {'has changed' if places else 'is missing'}"
            self._found[path, *version] = place
        return ""

    def _find_asset(self, path: str, version: tuple[int, int]) -> str:
        if is_looking() and (problem := self.problem_with(path, version)):
            refuse(path, f", and {problem}")
        if self._is_off_the_record() and not is_looking():
            return self._move.find(path)
        if problem := self.problem_with(path, version):
            self._tape.give_up(problem)
        return self._found[path, *version]


def _has(place: str, size: int, checksum: int | None) -> bool:
    """A run that was killed may not have come to the checksum."""
    with suppress(OSError):
        return true_os.getsize(place) == size and checksum in (None, [*checksums(place)][-1])
    return False
