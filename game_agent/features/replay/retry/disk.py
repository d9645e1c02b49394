"""The disk in a retry. It is recorded as a live game's is, but until the arrival it is a test's.

Afterwards today's disk is the truth, except for what the game wrote while it caught up. It reads those copies
until it changes such a file again. Only then is today's touched, and only as that change asks. The arrival
adds only the files and tables that are new, and names what else an edit may have written.
"""

import filecmp
import gc
import itertools
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from io import BufferedWriter, TextIOWrapper
from typing import Any

from ....runtime import forks
from ....runtime.limits import explain
from ....runtime.project import Project
from ....tracing.replace import sees_all_functions
from ....world.gate import gate
from ....world.source import Call, Source
from ....world.sources.files.disk import WRITES, Contents, real_fstat, real_getcwd
from ....world.sources.files.entries import DirEntry
from ....world.sources.files.live_disk import LiveDisk
from ....world.sources.files.made import Made
from ....world.sources.files.places import Move
from ....world.sources.files.reopening import Reopening
from ....world.sources.files.replay_disk import ReplayDisk
from ....world.sources.secrets import Secrets
from ..feeding.feeder import Feeder
from .databases import Database

_OPENINGS = ("open", "os.open")
_LISTINGS = ("os.listdir", "os.scandir")
_NEED_CONTENTS = ("os.rename", "os.replace", "os.truncate", "_winapi.CopyFile2")  # of their first path
_DATABASE = "a database"
_MOST_DESCRIPTORS = 1024
_MOST_NAMED = 20


class _Past(ReplayDisk):
    @property
    def own(self) -> set[str]:
        return self._own

    def show_today(self) -> set[str]:
        """Returns the files that the recorded run made too, or of which a copy has only the end."""
        made, self._made = self._made, Made(())
        return {*map(self.as_now, made.paths), *self._lacks_start}

    def copy_of(self, path: str) -> str:
        return self._copies.place(path)

    def remove_other_copies(self) -> None:
        """Those of what the game has only read."""
        own = set(map(self.copy_of, self._own))
        for folder, _, names in os.walk(os.path.join(gate.folder, "files")):
            for place in {os.path.join(folder, name) for name in names} - own:
                with suppress(OSError):  # on Windows, one that is open
                    os.remove(place)


class RetryDisk(LiveDisk):
    def begin(self, feeder: Feeder, move: Move, project: Project) -> None:
        cwd = move.as_then(real_getcwd())
        self._past = past = _Past(Secrets.of_today(), feeder, gate.folder, move, cwd, project)
        self.place_of, self.as_now, self.restore = past.place_of, past.as_now, past.restore
        self.visible, self.writable = past.visible, past.writable
        self._is_catching_up = True
        self._sources: set[Source] = set()
        self._changes: set[Source] = set()  # those that cannot be served from a copy
        self._flags: dict[str, int] = {}  # with which each file was last opened to be written
        self._flags_by_number: dict[int, int] = {}
        self._met: dict[str, Database] = {}  # on the way
        self._lock = forks.new_lock()

    def source(self, name: str, kind: str, **details: Any) -> Source:
        source, played = super().source(name, kind, **details), self._past.source(name, kind, **details)
        source.load, source.spare, source.look = played.load, played.spare, played.look
        self._sources.add(source)
        if kind in ("marking", "chdir"):
            self._changes.add(source)
        return source

    def may_change(self, source: Source) -> None:
        self._changes.add(source)

    def serves(self, source: Source) -> bool:
        return source in self._sources or source.holds == "files" or source.name == _DATABASE

    def instead(self, source: Source, key: object, call: Call, fact: Call) -> Call:
        if not (self._is_catching_up or self._past.own):
            return call
        return partial(self._read, source, key, call, fact)

    def _read(self, source: Source, key: Any, call: Call, fact: Call, /, *args: Any, **kwargs: Any) -> Any:
        with self._lock:
            if self._is_catching_up:
                key = self._past.key_of_listing(*key) if source.name in _LISTINGS else self._as_recorded(key)
                result = fact(key, args, kwargs)
                if source.name == _DATABASE:
                    call(*args)  # which takes the snapshot
                return result
            if not os.path.isdir(gate.folder):  # it goes with the host
                self._past.own.clear()
            if source.spare and self._reads_copy(source, key):
                return source.spare(None, call, *args, **kwargs)
        return call(*args, **kwargs)

    def _as_recorded(self, key: Any) -> object:
        if type(key) is not tuple:
            return key
        return self._past.key(*key) if type(key[0]) is str else tuple(map(self._as_recorded, key))

    # What is recorded of a copy.

    def cwd(self) -> str:
        return self._past.cwd() if self._is_catching_up else super().cwd()

    def _place(self, path: str) -> str:
        return self._past.visible(path) if self._is_catching_up or path in self._past.own else path

    def save_descriptor(self, number: int, path: Any, flags: int, *args: Any, **kwargs: Any) -> object:
        self._past.remember(number, full := self.path_in(path, **kwargs))
        if self._is_catching_up and flags & WRITES:
            self._flags[full] = self._flags_by_number[number] = flags
        return super().save_descriptor(number, path, flags, *args, **kwargs)

    def save_entries(self, entries: Any, path: Any = None) -> object:
        if (rest := getattr(entries, "entries", None)) is None:
            return super().save_entries(entries, path)
        found: list[DirEntry] = rest
        return [
            (os.fsdecode(it.name), it.inode(), it.is_dir(), it.is_file(), it.is_symlink()) for it in found
        ]

    def _describe(self, path: str, *details: Any) -> Contents:
        if path in self._past.own:
            self._written.add(path)
        return super()._describe(path, *details)

    def _is_asset(self, path: str, size: int) -> bool:
        return self._place(path) == path and super()._is_asset(path, size)

    # The arrival.

    def obstacle(self) -> str:
        if self._open_databases():
            gc.collect()  # one that the game has dropped may be in a cycle
        # `gc.freeze` hides connections, and one that stayed on its copy would lose the player's saves.
        reasons = Reopening.current.obstacles() if Reopening.current and sees_all_functions() else {}
        for path in self._open_databases():
            if reasons.get(path) != "":
                return f"the game has the database {path} open {reasons.get(path, '')}".rstrip()
        return ""

    def _open_databases(self) -> list[str]:
        return [path for path in sorted(self._databases) if _is_open(self._past.copy_of(path))]

    def arrive(self, may_differ: Callable[[], bool]) -> None:
        """Unless the game `may_differ` from the recorded one, the disk has had all its writes before."""
        with self._lock:
            past, cwd, self._is_catching_up = self._past, self.cwd(), False
            may_differ, open_databases = cache(may_differ), self._open_databases()
            self._databases.clear()
            not_new = past.show_today()
            _flush_files({number for number, flags in self._flags_by_number.items() if _only_appends(flags)})
            lost = {path for path in past.own if self._lacks_addition(path)}
            for number, flags in self._flags_by_number.items():
                self._move_to_disk(number, flags)
            self._settle(cwd)
            with suppress(OSError):
                os.chdir(cwd)
            past.own.difference_update([path for path in past.own if self._is_as_today(path)])
            files = past.own.difference(*(it.names for it in self._met.values()))
            self._add_to_disk(sorted(it for it in files - not_new if not os.path.lexists(it)))
            lost.update(path for path in files if not self._is_as_today(path))
            for path, database in self._met.items():
                if not database.is_missing:
                    lost.update([path] * self._settle_database(path, may_differ))
                elif path not in open_databases:  # an open one follows when it is opened again
                    self._add_to_disk(database.names)
                    lost.update([path] * (database.is_missing and os.path.exists(past.copy_of(path))))
            if lost and may_differ():
                explain(f"what the game wrote on the way is not on the disk, for {_listed(sorted(lost))}")
            past.remove_other_copies()

    def _add_to_disk(self, paths: list[str]) -> None:
        for path in paths:
            try:
                self._settle(path)
            except OSError:
                self._past.own.add(path)

    def _settle_database(self, path: str, may_differ: Callable[[], bool]) -> bool:
        """True if today's lacks something."""
        tables, lacks = gate.unrecorded(self._met[path].settle, may_differ)
        if tables and may_differ():
            explain(f"{path} has got the tables that the game made on the way: {_listed(tables)}")
        return bool(lacks)

    def _lacks_addition(self, path: str) -> bool:
        """Of a file that the game only appends to. Its copy may have zeros in place of the older part."""
        copy = self._past.copy_of(path)
        if not (_only_appends(self._flags.get(path, 0)) and os.path.isfile(copy) and os.path.isfile(path)):
            return False
        with suppress(OSError), open(copy, "rb") as own, open(path, "rb") as today:
            blocks = iter(partial(own.read, 1 << 20), b"")
            return not all(today.read(len(it)).endswith(it.lstrip(b"\0")) for it in blocks)
        return True

    def _is_as_today(self, path: str) -> bool:
        copy = self._past.copy_of(path)
        if not os.path.isfile(copy):
            return os.path.isdir(path) if os.path.isdir(copy) else not os.path.lexists(path)
        if not os.path.isfile(path):
            return False
        return _only_appends(self._flags.get(path, 0)) or filecmp.cmp(copy, path, shallow=False)

    def _move_to_disk(self, number: int, flags: int) -> None:
        """If that descriptor is still open on a copy, under whatever name."""
        for path in sorted(self._past.own):
            if _is_on(number, self._past.copy_of(path)):
                position = os.lseek(number, 0, os.SEEK_CUR)
                self._settle(path, needs_copy=not _only_appends(flags), is_replaced=bool(flags & os.O_TRUNC))
                real = os.open(
                    path, flags & ~(os.O_CREAT | os.O_TRUNC | os.O_EXCL) | getattr(os, "O_BINARY", 0)
                )
                os.lseek(real, position, os.SEEK_SET)
                os.dup2(real, number, inheritable=False)
                os.close(real)
                self.remember(number, path)
                return

    # Afterwards.

    def _reads_copy(self, source: Source, key: Any) -> bool:
        """If not, today's disk is now ready for the call."""
        if type(key) is not tuple or source.name == _DATABASE:
            return False
        path, flags = key[0] if type(key[0]) is str else key[0][0], key[-1] if source.name in _OPENINGS else 0
        if source.name in _LISTINGS:
            return path in self._past.own or path in map(os.path.dirname, self._past.own)
        if not (flags & WRITES if source.name in _OPENINGS else source in self._changes):
            return path in self._past.own
        edits = bool(flags) and not flags & os.O_TRUNC and not _only_appends(flags)
        self._settle(path, needs_copy=edits or source.name in _NEED_CONTENTS)
        return False

    def snapshot(self, path: str, suffixes: tuple[str, ...]) -> dict[str, bytes | None] | None:
        names = [path + suffix for suffix in suffixes]
        if self._is_catching_up and path not in self._met:
            folder = os.path.join(gate.folder, "databases", str(len(self._met)))
            self._met[path] = Database(path, suffixes, self._past.copy_of(path), folder)
        if not self._is_catching_up and any(map(os.path.lexists, names)):
            self._past.own.difference_update(names)  # a copy's journal would ruin today's database
        for name in names:
            self._settle(name)
        return super().snapshot(path, suffixes)

    def before_change(self, path: str) -> None:
        self._settle(path)
        super().before_change(path)

    def _settle(self, path: str, *, needs_copy: bool = False, is_replaced: bool = False) -> None:
        """Gives today's disk what it lacks. A file that has to make room for the copy is kept beside it."""
        own = self._past.own
        if self._is_catching_up or not own:
            return
        with self._lock:
            if (folder := os.path.dirname(path)) != path:
                self._settle(folder)
            if path in own:
                own.discard(path)
                gate.unrecorded(_bring, self._past.copy_of(path), path, needs_copy, is_replaced)


def _bring(copy: str, path: str, needs_copy: bool, is_replaced: bool) -> None:
    if os.path.isdir(copy) and not os.path.lexists(path):
        os.mkdir(path)
    elif os.path.isfile(copy) and not os.path.lexists(path):
        shutil.copyfile(copy, path)
    elif os.path.isfile(copy) and needs_copy and not filecmp.cmp(copy, path, shallow=False):
        if not is_replaced:
            names = (f"{path}.before-retry{f'-{count}' * (count > 1)}" for count in itertools.count(1))
            shutil.copy2(path, next(name for name in names if not os.path.lexists(name)))
        shutil.copyfile(copy, path)


def _listed(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {rest:,} more" * (rest > 0)


def _flush_files(numbers: set[int]) -> None:
    """Or today's log would get the last lines of the way a second time."""
    for file in gc.get_objects() if numbers else ():
        with suppress(OSError, ValueError):  # it is closed, or in memory
            if type(file) in (TextIOWrapper, BufferedWriter) and file.fileno() in numbers:
                file.flush()


def _only_appends(flags: int) -> bool:
    return flags & (os.O_APPEND | os.O_RDWR | os.O_TRUNC) == os.O_APPEND


def _is_on(number: int, place: str) -> bool:
    try:
        return os.path.samestat(real_fstat(number), os.stat(place))
    except OSError:
        return False


def _is_open(place: str) -> bool:
    """By native code of this process."""
    if sys.platform == "win32":
        try:
            os.rename(place, place)
        except OSError as error:
            return isinstance(error, PermissionError)
        return False
    return any(_is_on(number, place) for number in range(_MOST_DESCRIPTORS))
