"""The disk as a replay has it. Whatever the game writes goes to a copy in the replay's own folder.

Where the recording has a fact, that is the answer. Edited code and the user's expressions may ask for what it
lacks. They get what the game has written in this replay, or else what the recording holds, or else today's.
"""

import os
import shutil
from contextlib import suppress
from typing import Any

from .....protocol.errors import LocalError
from ...gate import gate
from ...tape import Tape
from ..secrets import Secrets
from .assets import checksums, is_media, may_be_made
from .disk import (
    ASSETS_NOTE,
    FILES_NOTE,
    FOLDER,
    Contents,
    Disk,
)
from .places import Copies, Move


class Overlay(Disk):
    def __init__(self, secrets: Secrets, tape: Tape, folder: str, move: Move, cwd: str) -> None:
        super().__init__(secrets)
        self._tape, self._move, self._is_test = tape, move, tape.is_test
        self._copies = Copies(os.path.join(folder, "files"))
        self.as_now = move.as_now
        self._cwd = move.as_now(cwd)
        self._own: set[str] = set()  # the game has written or removed these, so the copies are the truth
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

    def _is_todays(self, path: str) -> bool:
        """A test runs today's code, with the pictures and sounds that come with it."""
        if not self._is_test:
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
                return self._copies.put(path, self.secrets.restore(self._tape.kept(contents)))
            except LocalError as error:
                self._tape.give_up(str(error))
        return self._copies.make_folder(path) if contents == FOLDER else self.visible(path)

    def visible(self, path: str) -> str:
        """Where it is if the recording does not say. There may be nothing there."""
        copy = self._copies.place(path)
        if path in self._own or os.path.isfile(copy):
            return copy
        today = self._move.find(path)
        return copy if os.path.isdir(copy) and not os.path.lexists(today) else today

    def writable(self, path: str, *, keeps_contents: bool = True) -> str:
        visible, copy = self.visible(path), self._copies.make_room(path)
        if keeps_contents and visible != copy and os.path.isfile(visible):
            shutil.copyfile(visible, copy)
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

    def problem_with(self, path: str, version: tuple[int, int]) -> str:
        """Empty if today's disk has that asset."""
        proof = self._assets.get((path, *version))
        if (path, *version) not in self._found and not isinstance(proof, bytes):
            places = list(filter(os.path.isfile, self._move.candidates(path)))
            if not (place := next((it for it in places if _has(it, version[0], proof)), "")):
                return f"the asset {path} {'has changed' if places else 'is missing'}"
            self._found[path, *version] = place
        return ""

    def _find_asset(self, path: str, version: tuple[int, int]) -> str:
        if self._is_off_the_record():
            return self._move.find(path)
        if problem := self.problem_with(path, version):
            self._tape.give_up(problem)
        return self._found[path, *version]


def _has(place: str, size: int, checksum: int | None) -> bool:
    """A run that was killed may not have come to the checksum."""
    with suppress(OSError):
        return os.path.getsize(place) == size and checksum in (None, [*checksums(place)][-1])
    return False
