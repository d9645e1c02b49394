"""What each door to the disk does in a replay: `load_KIND` with a fact, and `spare_KIND` without one."""

import errno
import os
import sys
from contextlib import suppress
from io import FileIO
from typing import Any

from ....runtime.threads import stack_of
from ...looks import is_looking, refuse
from ...source import Call
from ..channels import renumber
from . import true_os
from .disk import (
    FOLDER,
    WRITES,
)
from .entries import DirEntry, ScandirIterator
from .overlay import Overlay

# A copy has the right kind and size, but not the time, mode or owner. These ask for no more than that.
_ASK_LITTLE = (
    "exists",
    "lexists",
    "isfile",
    "isdir",
    "getsize",
    "is_file",
    "is_dir",
    "updatecache",
    "checkcache",
)
_ASKERS = ("genericpath", "posixpath", "ntpath", "pathlib", "pathlib._abc", "linecache")


class ReplayDisk(Overlay):
    # Opening.

    def load_file(self, /, *args: Any, **kwargs: Any) -> None:
        _open_file(self.load_descriptor, *args, **kwargs)

    def spare_file(self, /, *args: Any, **kwargs: Any) -> None:
        _open_file(self.spare_descriptor, *args, **kwargs)

    def load_descriptor(
        self, data: Any, call: Call, given: Any = None, flags: int = 0, *_: Any, **kwargs: Any
    ) -> int:
        number, contents = data
        path = self.path_of(kwargs.get("path", given), kwargs.get("dir_fd"))
        if _is_nameless(flags):
            place = self._copies.make_folder(path)
        elif isinstance(contents, int):
            copy = self._copies.place(path)
            is_whole = true_os.isfile(copy) and true_os.getsize(copy) == contents
            place = self.writable(path, keeps_contents=contents > 0)
            with FileIO(place, "a") as file:
                file.truncate(contents)
            if contents and not is_whole:
                self._lacks_start.add(path)
        else:
            place = self.place_of(path, contents)
            if flags & WRITES and contents != FOLDER:
                place = self.writable(path)
        opened = renumber(call(place, flags & ~os.O_EXCL, 0o600), number)
        self.remember(opened, path)
        return opened

    def spare_descriptor(
        self, last: Any, call: Call, given: Any = None, flags: int = 0, *_: Any, **kwargs: Any
    ) -> int:
        given = kwargs.get("path", given)
        path = self.path_of(given, kwargs.get("dir_fd"))
        if is_looking() and path in self._lacks_start and not flags & (os.O_WRONLY | os.O_TRUNC):
            refuse(f"all of {path}")
        is_new = is_looking() and (flags & os.O_TRUNC or _is_nameless(flags))
        place = self._copies.place(path) if is_new else self.visible(path)
        if _is_nameless(flags):
            place = self._copies.make_folder(path)
        elif flags & WRITES:
            if true_os.isdir(place):
                raise _error(errno.EISDIR, given)
            if not flags & os.O_CREAT and not true_os.exists(place):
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

    def look_answer(self, last: Any, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        path = self.path_in(*args, **kwargs)
        is_gone = path in self._own and not true_os.lexists(self._copies.place(path))
        is_enough = _asks_little()
        if not (is_gone or is_enough or self._is_librarys(path)):
            refuse(f"the status of {path} here")
        return self.spare_answer(last, call, *args, **kwargs)

    look_status = look_answer

    def look_entry_status(self, last: Any, call: Call, entry: Any, **kwargs: Any) -> Any:
        return self.look_answer(last, os.stat, getattr(entry, "full_path", entry), **kwargs)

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
        if is_looking() and not self._is_librarys(path):
            refuse(f"the names in {path}", ", which the game has not listed")
        copy, today = self._copies.place(path), self._move.find(path)
        names = set(_as_given(given, true_os.listdir, self.visible(path)))
        for place in filter(true_os.isdir, (copy, today)):
            names.update(true_os.listdir(place))
        return sorted(it for it in names if not self._is_still_to_come(os.path.join(path, it)))

    def _is_still_to_come(self, path: str) -> bool:
        return self._made.is_new(self._move.as_then(path)) and not true_os.lexists(self._copies.place(path))

    def _with_own(self, folder: str, named: dict[str, Any]) -> dict[str, Any]:
        if self._is_test and true_os.isdir(today := self._move.find(folder)):
            for name in (*named, *sorted(true_os.listdir(today))):
                if self._is_todays(path := os.path.join(folder, name)):
                    if true_os.exists(self.visible(path)):
                        named.setdefault(name, None)
                    else:
                        named.pop(name, None)
        for path in sorted(self._own) if self._is_off_the_record() else ():
            if os.path.dirname(path) == folder:
                if true_os.exists(self._copies.place(path)):
                    named[os.path.basename(path)] = None
                else:
                    named.pop(os.path.basename(path), None)
        return named

    def _row(self, folder: str, name: str) -> tuple[str, int, bool, bool, bool]:
        place = self.visible(os.path.join(folder, name))
        return name, 0, true_os.isdir(place), true_os.isfile(place), true_os.islink(place)

    # The working folder. The process's own follows it, for native code that we do not see.

    def load_cwd(self, recorded: Any, call: Call) -> Any:
        cwd = self._cwd if self._is_test else recorded
        return os.fsencode(cwd) if call.__name__ == "getcwdb" else cwd

    def spare_cwd(self, last: Any, call: Call) -> Any:
        return self.load_cwd(self._cwd, call)

    def load_chdir(self, recorded: str, *args: Any, **kwargs: Any) -> None:
        self._cwd = self._move.as_now(recorded)
        with suppress(OSError):
            true_os.chdir(self._move.find(self._cwd))

    def spare_chdir(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        if not true_os.isdir(self.visible(path := self.path_in(*args, **kwargs))):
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
        if true_os.lexists(self.visible(path := self.path_in(*args, **kwargs))):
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
        if true_os.isfile(self.visible(old)):
            self.writable(old)
        self._rename(old, new)

    def load_link(self, data: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        """The facts say what it leads to."""

    def spare_link(self, last: Any, call: Call, *args: Any, **kwargs: Any) -> None:
        old, new = self.paths_in(*args, **kwargs)
        if true_os.isfile(place := self.visible(old)):
            true_os.copyfile(place, self.writable(new, keeps_contents=False))

    def _rename(self, old: str, new: str) -> None:
        copy = self._copies.place(old)
        if old == new:
            return
        self._copies.remove(new)
        self._own.discard(new)
        self._lacks_start.discard(new)
        if old in self._lacks_start:
            self._lacks_start.add(new)
        if true_os.isdir(copy):
            self._copies.make_folder(new)
            for name in true_os.listdir(copy):
                self._rename(os.path.join(old, name), os.path.join(new, name))
            self._copies.remove(old)
            self._own.add(new)
        elif true_os.exists(copy):
            true_os.replace(copy, self._copies.make_room(new))
            self._own.add(new)
        self._own.add(old)

    def _expect(self, path: str) -> None:
        if not true_os.lexists(self.visible(path)):
            raise _error(errno.ENOENT, path)


def _open_file(
    way: Call, data: Any, call: Call, raw: FileIO, /, file: Any, mode: str = "r", *_: Any, **__: Any
) -> None:
    """`way` gives the descriptor, as it does for `os.open`."""
    call(raw, file, mode, True, lambda _, flags: way(data, true_os.open_descriptor, file, flags))


def _asks_little() -> bool:
    return any(
        frame.f_globals.get("__name__") in _ASKERS and frame.f_code.co_name in _ASK_LITTLE
        for frame in stack_of(sys._getframe())
    )


def _is_nameless(flags: int) -> bool:
    nameless = getattr(os, "O_TMPFILE", -1)
    return flags & nameless == nameless


def _error(number: int, given: Any) -> OSError:
    return OSError(number, os.strerror(number), given)


def _as_given(given: Any, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    """An error names the game's path, not the copy's."""
    try:
        return call(*args, **kwargs)
    except OSError as error:
        error.filename = os.fspath(given) if isinstance(given, os.PathLike) else given
        raise
