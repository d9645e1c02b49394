"""The disk as a replay has it. Whatever the game writes goes to a copy in the replay's own folder.

Where the recording has a fact, that is the answer. Edited code and the user's expressions may ask for what it
lacks. They get what the game has written in this replay, or else what the recording holds, or else today's.
"""

import errno
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import Any

from .....protocol.errors import LocalError
from ...gate import gate
from ...source import Call
from ...tape import Tape
from ..secrets import Secrets
from .assets import checksums, is_media, may_be_made
from .disk import (
    ASSETS_NOTE,
    FILES_NOTE,
    FOLDER,
    UNKNOWN_FOLDER,
    WRITES,
    Contents,
    Disk,
    is_within,
    real_fstat,
)
from .entries import DirEntry, ScandirIterator
from .places import Copies, Move

_BINARY = getattr(os, "O_BINARY", 0)


class ReplayDisk(Disk):
    def __init__(self, secrets: Secrets, tape: Tape, folder: str, move: Move, cwd: str) -> None:
        super().__init__(secrets)
        self.escaping: Callable[[str], object] = lambda path: None  # a real file is about to change
        self._tape, self._move, self._is_test = tape, move, tape.is_test
        self._own_folder, self._copies = folder, Copies(os.path.join(folder, "files"))
        self.as_now = move.as_now
        self._cwd = move.as_now(cwd)
        self._own: set[str] = set()  # the game has written or removed these, so the copies are the truth
        self._found: dict[tuple[str, int, int], str] = {}
        self._assets: dict[tuple[str, int, int], int | bytes] = {}
        for notes in tape.notes(ASSETS_NOTE):
            for path, size, time, proof in notes:
                if not isinstance(self._assets.get((path, size, time)), bytes):
                    self._assets[path, size, time] = proof
        for notes in reversed(tape.notes(FILES_NOTE)) if tape.is_test else ():
            for path, digest in notes:
                if not path.endswith(".py"):
                    self.place_of(move.as_now(path), digest)

    def cwd(self) -> str:
        return self._cwd

    def key(self, path: str, *details: object) -> object:
        """None is no fact's key."""
        if self._is_todays(path) or (path in self._own and self._is_off_the_record()):
            return None
        return self._move.as_then(path), *details

    def before_change(self, path: str) -> None:
        is_placed = not path.startswith(UNKNOWN_FOLDER)
        if is_placed and not is_within(path, self._own_folder):
            self.escaping(path)

    def _is_todays(self, path: str) -> bool:
        """A test runs today's code, with the pictures and sounds that come with it."""
        if not self._is_test:
            return False
        return path.endswith(".py") or (is_media(path) and not may_be_made(self._move.within_game(path)))

    def _is_off_the_record(self) -> bool:
        return self._is_test or gate.is_aside

    # Where a file is.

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

    # Opening.

    def load_file(
        self, data: Any, call: Call, raw: FileIO, file: Any, mode: str = "r", *_: Any, **__: Any
    ) -> None:
        call(raw, file, mode, True, lambda _, flags: self.load_descriptor(data, os.open, file, flags))

    def spare_file(
        self, last: Any, call: Call, raw: FileIO, file: Any, mode: str = "r", *_: Any, **__: Any
    ) -> None:
        call(raw, file, mode, True, lambda _, flags: self.spare_descriptor(last, os.open, file, flags))

    def load_descriptor(
        self, data: Any, call: Call, given: Any = None, flags: int = 0, *_: Any, **kwargs: Any
    ) -> int:
        number, contents = data
        path = self.path_of(kwargs.get("path", given), kwargs.get("dir_fd"))
        if _is_nameless(flags):
            place = self._copies.make_folder(path)
        elif isinstance(contents, int):
            place = self.writable(path, keeps_contents=contents > 0)
            with FileIO(place, "a") as file:
                file.truncate(contents)
        else:
            place = self.place_of(path, contents)
            if flags & WRITES and contents != FOLDER:
                place = self.writable(path)
        opened = _renumbered(call(place, flags & ~os.O_EXCL | _BINARY, 0o600), number)
        self.remember(opened, path)
        return opened

    def spare_descriptor(
        self, last: Any, call: Call, given: Any = None, flags: int = 0, *_: Any, **kwargs: Any
    ) -> int:
        given = kwargs.get("path", given)
        path = self.path_of(given, kwargs.get("dir_fd"))
        place = self.visible(path)
        if _is_nameless(flags):
            place = self._copies.make_folder(path)
        elif flags & WRITES:
            if os.path.isdir(place):
                raise _error(errno.EISDIR, given)
            if not flags & os.O_CREAT and not os.path.exists(place):
                raise _error(errno.ENOENT, given)
            place = self.writable(path, keeps_contents=bool(flags & os.O_EXCL or not flags & os.O_TRUNC))
        opened: int = _as_given(given, call, place, flags, 0o600)
        self.remember(opened, path)
        return opened

    # Questions.

    def load_status(self, data: Any, *args: Any, **kwargs: Any) -> Any:
        is_stat, *fields = data
        return getattr(os, "stat_result" if is_stat else "statvfs_result")(*fields)

    def spare_answer(self, last: Any, call: Call, given: Any = None, *args: Any, **kwargs: Any) -> Any:
        given = kwargs.pop("path", kwargs.pop("fd", given))
        if isinstance(given, int):
            return call(given, *args, **kwargs)
        place = self.visible(self.path_of(given, kwargs.pop("dir_fd", None)))
        return _as_given(given, call, place, *args, **kwargs)

    spare_status, load_entry_status = spare_answer, load_status

    def spare_entry_status(self, last: Any, call: Call, entry: Any, **kwargs: Any) -> Any:
        return self.spare_answer(last, os.stat, getattr(entry, "full_path", entry), **kwargs)

    def load_names(self, names: list[str], call: Call, path: Any = None) -> list[Any]:
        names = list(self._with_own(self.path_of(path), dict.fromkeys(names)))
        is_bytes = not isinstance(path, int | None) and isinstance(os.fspath(path), bytes)
        return list(map(os.fsencode, names)) if is_bytes else names

    def spare_names(self, last: Any, call: Call, path: Any = None) -> list[Any]:
        return self.load_names(self._list(path), call, path)

    def load_entries(self, rows: list[Any], call: Call, path: Any = None) -> ScandirIterator:
        folder = self.path_of(path)
        named = self._with_own(folder, {row[0]: row for row in rows})
        rows = [row or self._row(folder, name) for name, row in named.items()]
        return ScandirIterator([DirEntry(path, folder, *row) for row in rows])

    def spare_entries(self, last: Any, call: Call, path: Any = None) -> ScandirIterator:
        return self.load_entries([self._row(self.path_of(path), it) for it in self._list(path)], call, path)

    def _list(self, given: Any) -> list[str]:
        path = self.path_of(given)
        copy, today = self._copies.place(path), self._move.find(path)
        names = set(_as_given(given, os.listdir, self.visible(path)))
        for place in filter(os.path.isdir, (copy, today)):
            names.update(os.listdir(place))
        return sorted(names)

    def _with_own(self, folder: str, named: dict[str, Any]) -> dict[str, Any]:
        if self._is_test and os.path.isdir(today := self._move.find(folder)):
            for name in (*named, *sorted(os.listdir(today))):
                if self._is_todays(path := os.path.join(folder, name)):
                    if os.path.exists(self.visible(path)):
                        named.setdefault(name, None)
                    else:
                        named.pop(name, None)
        for path in sorted(self._own) if self._is_off_the_record() else ():
            if os.path.dirname(path) == folder:
                if os.path.exists(self._copies.place(path)):
                    named[os.path.basename(path)] = None
                else:
                    named.pop(os.path.basename(path), None)
        return named

    def _row(self, folder: str, name: str) -> tuple[str, int, bool, bool, bool]:
        place = self.visible(os.path.join(folder, name))
        return name, 0, os.path.isdir(place), os.path.isfile(place), os.path.islink(place)

    # The working folder. The process's own follows it, for native code that we do not see.

    def load_cwd(self, recorded: Any, call: Call) -> Any:
        cwd = self._cwd if self._is_test else recorded
        return os.fsencode(cwd) if call.__name__ == "getcwdb" else cwd

    def spare_cwd(self, last: Any, call: Call) -> Any:
        return self.load_cwd(self._cwd, call)

    def load_chdir(self, recorded: str, *args: Any, **kwargs: Any) -> None:
        self._cwd = self._move.as_now(recorded)
        with suppress(OSError):
            os.chdir(self._move.find(self._cwd))

    def spare_chdir(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        if not os.path.isdir(self.visible(path := self.path_in(*args, **kwargs))):
            raise _error(errno.ENOENT, path)
        self.load_chdir(self._move.as_then(path))

    # Changes. One that the recorded run made succeeds, whatever the copies hold.

    def load_marking(self, *args: Any, **kwargs: Any) -> None:
        """A copy keeps no owner, mode or time."""

    spare_marking = load_marking

    def load_removal(self, data: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        self._copies.remove(path := self.path_in(*args, **kwargs))
        self._own.add(path)

    def spare_removal(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        self._expect(self.path_in(*args, **kwargs))
        self.load_removal(last, call, *args, **kwargs)

    def load_mkdir(self, data: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        self._copies.make_folder(path := self.path_in(*args, **kwargs))
        self._own.add(path)

    def spare_mkdir(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        if os.path.lexists(self.visible(path := self.path_in(*args, **kwargs))):
            raise _error(errno.EEXIST, path)
        self.load_mkdir(last, call, *args, **kwargs)

    def load_truncation(self, data: Any, call: Call, path: Any, length: int) -> None:
        with FileIO(self.writable(self.path_of(path)), "a") as file:
            file.truncate(length)

    spare_truncation = load_truncation

    def load_move(self, data: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        self._rename(*self.paths_in(*args, **kwargs))

    def spare_move(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        old, new = self.paths_in(*args, **kwargs)
        self._expect(old)
        if os.path.isfile(self.visible(old)):
            self.writable(old)
        self._rename(old, new)

    def load_link(self, data: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        """The facts say what it leads to."""

    def spare_link(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        old, new = self.paths_in(*args, **kwargs)
        if os.path.isfile(place := self.visible(old)):
            shutil.copyfile(place, self.writable(new, keeps_contents=False))

    def _rename(self, old: str, new: str) -> None:
        copy = self._copies.place(old)
        if old == new:
            return
        self._copies.remove(new)
        self._own.discard(new)
        if os.path.isdir(copy):
            self._copies.make_folder(new)
            for name in os.listdir(copy):
                self._rename(os.path.join(old, name), os.path.join(new, name))
            self._copies.remove(old)
            self._own.add(new)
        elif os.path.exists(copy):
            os.replace(copy, self._copies.make_room(new))
            self._own.add(new)
        self._own.add(old)

    def _expect(self, path: str) -> None:
        if not os.path.lexists(self.visible(path)):
            raise _error(errno.ENOENT, path)


def _has(place: str, size: int, checksum: int | None) -> bool:
    """A run that was killed may not have come to the checksum."""
    with suppress(OSError):
        return os.path.getsize(place) == size and checksum in (None, [*checksums(place)][-1])
    return False


def _is_nameless(flags: int) -> bool:
    nameless = getattr(os, "O_TMPFILE", -1)
    return flags & nameless == nameless


def _renumbered(descriptor: int, number: int) -> int:
    """As the recorded run had it, if that number is free."""
    try:
        real_fstat(number)
    except OSError:
        with suppress(OSError):
            os.dup2(descriptor, number, inheritable=False)
            os.close(descriptor)
            return number
    return descriptor


def _error(number: int, given: Any) -> OSError:
    return OSError(number, os.strerror(number), given)


def _as_given(given: Any, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    """An error names the game's path, not the copy's."""
    try:
        return call(*args, **kwargs)
    except OSError as error:
        error.filename = os.fspath(given) if isinstance(given, os.PathLike) else given
        raise
