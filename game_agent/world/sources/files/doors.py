"""The functions by which Python reaches the disk. `open`, pathlib, shutil and the rest are built on them."""

import os
import sys
from functools import partial
from io import FileIO
from types import BuiltinFunctionType
from typing import Any

from ....runtime.faults import as_game, attempt
from ....runtime.threads import hide_our_frames
from ...arguments import ask_name_of_file_once, ask_number_once, ask_paths_once
from ...gate import gate
from ...looks import real_call
from ...source import Call, Nature, Source
from ..kinds import declare_all, declare_facts, nothing
from . import libraries
from .disk import WRITES, Disk, flags_of, native_tests

_STATUSES = ("stat", "lstat", "fstat", "statvfs", "fstatvfs")
_QUESTIONS = ("access", "readlink", "getxattr", "listxattr", "pathconf")
_MARKINGS = ("chmod", "fchmod", "lchmod", "chown", "fchown", "lchown", "utime", "chflags", "lchflags")
_MARKINGS += ("setxattr", "removexattr")  # type: ignore[assignment]
_ABILITIES = ("supports_dir_fd", "supports_fd", "supports_follow_symlinks", "supports_effective_ids")
_NAMES = "the names of files"
_PATH, _TWO_PATHS = (0, "path"), [(0, "src"), (1, "dst")]


def declare(disk: Disk) -> None:
    Disk.current = disk
    _declare_opening(disk)
    for name in _STATUSES:
        _declare_question(disk, os, name, "status", _NAMES)
    for name in _QUESTIONS:
        _declare_question(disk, os, name, "answer")
    for name in native_tests():
        _declare_question(disk, os.path, name, "answer")
    _declare_question(disk, os, "listdir", "names", _NAMES)
    _declare_question(disk, os, "scandir", "entries", _NAMES)
    _declare_question(disk, os.DirEntry, "stat", "entry_status")
    for name in ("getcwd", "getcwdb"):
        gate.declare(os, name, disk.source(f"os.{name}", "cwd", when=lambda: True, key=lambda: None))
    for name in ("chdir", "fchdir"):
        _declare_question(disk, os, name, "chdir")
    for name in _MARKINGS:
        _declare_question(disk, os, name, "marking")
    _declare_changes(disk)
    if sys.platform == "win32":
        _declare_windows(disk)
    _keep_abilities()
    gate.patcher.after_import("fcntl", partial(_declare_locks, disk))
    libraries.declare(disk)


def _declare_opening(disk: Disk) -> None:
    def file_path(raw: FileIO, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None) -> str:
        """An opener calls `os.open`, which is then the door."""
        return "" if opener or not closefd or isinstance(file, int) else disk.path_of(file)

    def file_key(raw: FileIO, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> object:
        return disk.key(disk.path_of(file), flags_of(mode))

    def written_file(raw: FileIO, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> list[str]:
        return [file_path(raw, file, mode, *args, **kwargs)] if flags_of(mode) & WRITES else []

    def descriptor_key(path: Any, flags: int, mode: int = 0, *, dir_fd: int | None = None) -> object:
        return disk.key(disk.path_of(path, dir_fd), int(flags))

    def written_descriptor(path: Any, flags: int, mode: int = 0, *, dir_fd: int | None = None) -> list[str]:
        return [disk.path_of(path, dir_fd)] if flags & WRITES else []

    opening = disk.source("open", "file", when=file_path, key=file_key, holds="files")
    declare_change(FileIO, "__init__", opening, written_file)
    opening = disk.source("os.open", "descriptor", when=disk.path_in, key=descriptor_key, holds="files")
    declare_change(os, "open", opening, written_descriptor)
    ask_paths_once(os, "open", _PATH)
    ask_name_of_file_once()


def _declare_question(disk: Disk, owner: Any, name: str, kind: str, holds: str = "") -> None:
    key_of = disk.key_of_listing if kind in ("names", "entries") else disk.key

    def key(*args: Any, **kwargs: Any) -> object:
        detail = args[1] if name in _QUESTIONS and args[1:] else kwargs.get("follow_symlinks", True)
        return key_of(disk.path_in(*args, **kwargs), str(detail))

    source = disk.source(f"{owner.__name__}.{name}", kind, when=disk.path_in, key=key, holds=holds)
    gate.declare(owner, name, source)
    if owner is not os.DirEntry and not name.startswith("f"):  # those take a number
        ask_paths_once(owner, name, _PATH)


def _declare_changes(disk: Disk) -> None:
    def one(*args: Any, **kwargs: Any) -> list[str]:
        return [disk.path_in(*args, **kwargs)]

    def target(*args: Any, **kwargs: Any) -> list[str]:
        return [disk.paths_in(*args, **kwargs)[1]]

    for names, kind, paths in (
        (("remove", "unlink", "rmdir"), "removal", one),
        (("mkdir",), "mkdir", one),
        (("mkfifo", "mknod"), "marking", one),
        (("truncate",), "truncation", one),
        (("rename", "replace"), "move", disk.paths_in),
        (("link", "symlink"), "link", target),
    ):
        for name in names:
            when, key = partial(_are_all_files, paths), partial(_key_of_change, disk, paths)
            declare_change(os, name, disk.source(f"os.{name}", kind, when=when, key=key), paths)
            ask_paths_once(os, name, *([_PATH] if paths is one else _TWO_PATHS))


def _declare_windows(disk: Disk) -> None:
    """There `shutil` and `os.path` go past `os`."""

    def both(source: str, target: str, *args: object, **kwargs: object) -> tuple[str, str]:
        return disk.paths_in(source, target)

    def is_relative(path: Any) -> bool:
        return not os.path.splitdrive(path)[0]

    def from_cwd(data: object, call: Call, path: Any) -> Any:
        full = call(os.path.join(disk.cwd(), os.fsdecode(path)))
        return os.fsencode(full) if isinstance(path, bytes) else full

    when, key = partial(_are_all_files, both), partial(_key_of_change, disk, both)
    copying = disk.source("_winapi.CopyFile2", "link", when=when, key=key)  # which a replay makes as a copy
    declare_change(__import__("_winapi"), "CopyFile2", copying, both)
    anew: dict[str, Any] = {"save": nothing, "load": from_cwd, "spare": from_cwd, "look": from_cwd}
    declare_all(os.path, "os.path", "_getfullpathname", when=is_relative, key=nothing, **anew)
    real: dict[str, Any] = {"spare": real_call, "look": real_call}
    declare_facts(os.path, "os.path", "_getfinalpathname _nt_readlink _getvolumepathname", **real)
    declare_facts(__import__("nt"), "nt", "_getdiskusage", spare=real_call)


def _are_all_files(paths: Call, /, *args: Any, **kwargs: Any) -> bool:
    return all(paths(*args, **kwargs))


def _key_of_change(disk: Disk, paths: Call, /, *args: Any, **kwargs: Any) -> object:
    return tuple(map(disk.key, paths(*args, **kwargs)))


def declare_change(owner: Any, name: str, source: Source, changed: Call) -> None:
    """As `gate.declare`, for a function that may change the files `changed(...)`."""
    if not (plain := getattr(owner, name, None)):
        return
    disk, gate_ = Disk.current, gate  # as a global it would be gone at shutdown
    disk.may_change(source)

    def change(*args: Any, **kwargs: Any) -> Any:
        if not gate_.tape:  # the game has kept this function past the recording's end
            return plain(*args, **kwargs)
        for path in filter(None, attempt(partial(changed, *args, **kwargs)) or ()):
            disk.before_change(path)
        try:
            return as_game(plain, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    gate.patcher.stand_in(owner, name, gate.through(source, change))


def _declare_locks(disk: Disk, fcntl: Any) -> None:
    """Another program may have held one. It is no fact, since a signal or a thread may end the wait."""

    def path(file: Any, *args: object) -> str:
        return disk.path_of(file if isinstance(file, int) or not hasattr(file, "fileno") else file.fileno())

    for name in ("flock", "lockf"):
        if type(getattr(fcntl, name, None)) is BuiltinFunctionType:  # or it is a file of the game's
            declare_all(fcntl, "fcntl", name, Nature.STREAM, when=path, spare=nothing, look=nothing)
            ask_number_once(fcntl, name, (0, ""))


def _keep_abilities() -> None:
    """Code asks `os.stat in os.supports_fd`, and so on."""
    for abilities in (getattr(os, name) for name in _ABILITIES):
        stand_ins = {getattr(os, function.__name__) for function in abilities} - abilities
        abilities.update(stand_ins)
        gate.patcher.on_undo(partial(abilities.difference_update, stand_ins))
