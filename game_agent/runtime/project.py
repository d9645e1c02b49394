"""Which files are the game's own, which a library's, and which ours."""

import enum
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import Any

from ...breakpoints.matching import Parts, ends_with, split_path

_EXAMPLES = ("examples", "samples")  # such a package is a game, and the package around it is a library
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_MOST_FOLDERS = 2000  # a game started from a home folder must not make us walk all of it
_BUNDLE: str = getattr(sys, "_MEIPASS", "")  # where PyInstaller has unpacked a frozen game
CYTHON_FILES = (".pyx", ".pxi", ".pxd")  # it makes up frames for a traceback, with paths that lead nowhere
LIBRARY_LIST = "hitstop-libraries.txt"  # in that folder

engine_files: set[str] = set()  # of engines from outside, which are no game code even in the game's folder


class Provenance(Enum):
    """Whose a file is."""

    GAME = auto()
    LIBRARY = auto()
    HIDDEN = auto()  # the agent, and the import machinery


def _folder_of(path: str, up: int = 1) -> str:
    for _ in range(up):
        path = os.path.dirname(path)
    return os.path.join(path, "")


def absolute_path(filename: str) -> str:
    """Of a code object's file. In a frozen game that is relative to the bundle, as its `__file__` shows."""
    return filename if filename.startswith("<") else os.path.abspath(os.path.join(_BUNDLE, filename))


_HITSTOP = _folder_of(absolute_path(_folder_of.__code__.co_filename), 3)
_AGENT_FOLDERS = tuple(
    _HITSTOP + name + os.sep for name in ("breakpoints", "game_agent", "protocol", "recording")
)
_LAUNCHER = os.path.join("game_agent", "__main__.py")  # a host runs its own, whatever the interpreter
AGENT_SCRIPT = _HITSTOP + _LAUNCHER
_STANDARD_LIBRARY = _folder_of(enum.__file__)  # `os` has no file where the library is a zip
# Windows has the library's extension modules beside it.
_STANDARD_FOLDERS = _STANDARD_LIBRARY, os.path.join(sys.base_exec_prefix, "DLLs", "")


def installed_names() -> list[str]:
    from pkgutil import iter_modules  # only a build needs it

    folders = [folder for folder in sys.path if os.path.basename(folder) in _PACKAGE_FOLDERS]
    return [module.name for module in iter_modules(folders)]


@cache
def _frozen_libraries() -> set[str]:
    names = set(sys.stdlib_module_names)
    with suppress(OSError), open(os.path.join(_BUNDLE, LIBRARY_LIST), encoding="utf-8") as file:
        names.update(file.read().split())
    return names


def _is_installed(path: str) -> bool:
    if _BUNDLE and path.startswith(os.path.join(_BUNDLE, "")):
        top = path[len(_BUNDLE) + 1 :].partition(os.sep)[0].removesuffix(".py")
        return top in _frozen_libraries() or top.startswith(("pyimod", "pyiboot", "pyi_", "_pyi_"))
    return path.startswith(_STANDARD_FOLDERS) or any(name in path for name in _PACKAGE_FOLDERS)


class Project:
    def __init__(self, name: str, root: str, installed_at: str = "") -> None:
        self.name = name
        self.root = root
        self.installed_at = installed_at  # the game's own file or folder, where that is among the libraries
        self.console_script = ""  # that has started it, and counts as a library
        self.launched_script = ""  # that a launcher runs
        self._files: list[Parts] | None = None

    @classmethod
    def of_script(cls, path: str) -> "Project":
        path = os.path.abspath(path)
        folder = _folder_of(path)
        is_shared = folder == _STANDARD_LIBRARY or os.path.basename(folder[:-1]) in _PACKAGE_FOLDERS
        own = "" if not _is_installed(path) else path if is_shared else folder
        return cls(os.path.basename(path), os.path.dirname(path), own)

    @classmethod
    def of_module(cls, name: str) -> "Project":
        top, *rest = name.split(".")
        try:
            spec = find_spec(top)  # runs none of the game's code
        except (ImportError, ValueError):
            spec = None
        folders = list(spec.submodule_search_locations or ()) if spec else []
        depth = next((number for number, part in enumerate(rest, 1) if part in _EXAMPLES), 0)
        own = os.path.join(folders[0], *rest[:depth], "") if folders else ""
        own = own or (spec and spec.origin) or ""
        if _is_installed(own):
            return cls(name, os.path.dirname(own), own)
        return cls(name, _folder_of(own, 2 if folders else 1)[:-1] or os.getcwd())

    @classmethod
    def of_running(cls, script: str, caller_globals: dict[str, Any]) -> "Project":
        """Whoever calls `attach` is the game, even if it is installed and an entry point started it."""
        spec = caller_globals.get("__spec__")
        if spec and _is_installed(spec.origin or ""):
            return cls.of_module(spec.name)
        return cls.of_script(script)

    def for_child(self) -> "Project":
        return Project(self.name.removesuffix(" (child)") + " (child)", self.root, self.installed_at)

    def path_of(self, filename: str) -> str:
        """Of a code object's file. A launcher may give its script no folder, as Pygame Zero's does."""
        is_bare = self.launched_script and filename == os.path.basename(self.launched_script)
        return self.launched_script if is_bare else absolute_path(filename)

    def provenance_of(self, filename: str, path: str) -> Provenance:
        if filename.startswith(("<frozen importlib", "<frozen runpy", "<frozen zipimport", "<hitstop>")):
            return Provenance.HIDDEN
        if path.startswith(_AGENT_FOLDERS) or path.endswith(_LAUNCHER):
            return Provenance.HIDDEN
        if self.installed_at and path.startswith(self.installed_at):
            return Provenance.GAME
        if filename.startswith("<frozen ") or _is_installed(path) or path == self.console_script:
            return Provenance.LIBRARY
        return Provenance.GAME

    def provenance_of_code(self, filename: str, path: str) -> Provenance:
        """A recording holds a project's engine as it does the game's files, but steps pass over it."""
        is_library = path in engine_files or path.endswith(CYTHON_FILES)
        return Provenance.LIBRARY if is_library else self.provenance_of(filename, path)

    def import_relative(self, path: str) -> Parts:
        folders = (os.path.join(os.path.abspath(entry), "") for entry in (self.root, *map(str, sys.path)))
        nearest = max((folder for folder in folders if path.startswith(folder)), key=len, default=None)
        return split_path(path[len(nearest) :] if nearest else os.path.basename(path))

    def short_name(self, path: str) -> str:
        root = os.path.join(self.root, "")
        is_own = path.startswith(root) and not _is_installed(path[len(root) :])
        return "/".join(split_path(path[len(root) :]) if is_own else self.import_relative(path))

    def has_file(self, tail: Parts) -> bool:
        if self._files is None:
            self._files = [split_path(path.casefold()) for path in self.files_on_disk()]
        folded = tuple(part.casefold() for part in tail)
        return any(ends_with(parts, folded) for parts in self._files)

    def files_on_disk(self) -> Iterator[str]:
        if os.path.isfile(self.installed_at):
            yield self.installed_at
            return
        for folder, folders, names in islice(os.walk(self.root), _MOST_FOLDERS):
            skipped = ("__pycache__", "node_modules", *_PACKAGE_FOLDERS)
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in skipped)
            if "pyvenv.cfg" in names and folder != self.root:
                folders.clear()
            else:
                yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(".py"))
