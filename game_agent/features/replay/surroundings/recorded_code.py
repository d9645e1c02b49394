"""Makes a replay import the recorded source, under the recorded paths, whatever is there today."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib import _bootstrap
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from io import FileIO
from typing import Any

from .....recording.reader import Recording
from ....runtime.faults import as_game, passing_errors
from ....runtime.hooks import Hook
from ....world.gate import gate
from ....world.source import Call
from ....world.sources.files.disk import WRITES, flags_of, native_tests
from ....world.sources.files.places import Copies
from ....world.sources.secrets import Secrets
from .code_recorder import IMPORT, MODULES_NOTE, SOURCES_NOTE

_Found = tuple[str | None, list[str] | None]  # a module's file, and a package's folders


class RecordedCode:
    """It stands below the gate, so the import system, tracebacks and the debugger all read the same text."""

    def __init__(self, recording: Recording, folder: str, secrets: Secrets) -> None:
        """Raises LocalError."""
        self.cwd: Callable[[], str] = lambda: recording.header.cwd
        self.lacks: Hook[[str]] = Hook()  # the run was killed before that text had been stored
        self._copies = Copies(os.path.join(folder, "source"))
        self._recording, self._secrets = recording, secrets
        self._texts: dict[str, list[bytes]] = {}  # of each file, one for each load
        self._loads: Counter[str] = Counter()  # so far
        self._off_path: dict[str, _Found] = {}  # as the finder of an editable install gives them
        self._found_files: set[str | None] = set()
        self._folders: set[str] = set()
        self._modules: dict[str, dict[str, _Found]] = defaultdict(dict)  # by name, and by where it was found
        recording.each_note(SOURCES_NOTE, self._learn_texts)
        recording.each_note(MODULES_NOTE, self._learn_modules)

    def _learn_texts(self, rows: list[Any]) -> None:
        for given, digest in rows:
            texts = self._texts.setdefault(path := os.path.normpath(given), [])
            self._recording.is_outdated |= self._loads[path] > len(texts)  # that load had another text
            texts.append(self._secrets.restore(self._recording.blob(digest)))
            if len(texts) == 1:
                self._copies.put(path, texts[0])
            while (path := os.path.dirname(path)) not in self._folders:
                self._folders.add(path)

    def _learn_modules(self, rows: list[Any]) -> None:
        for name, file, folders, is_on_path in rows:
            self._found_files.add(file)
            if not is_on_path:
                self._off_path[name] = file, folders
            for place in folders or [file]:
                folder = os.path.join(self._recording.header.cwd, os.path.dirname(place))
                self._modules[name][os.path.normpath(folder)] = file, folders

    def files(self) -> Iterator[str]:
        return iter(sorted(self._texts))

    def place_of(self, path: str) -> str:
        return self._copies.place(path) if path in self._texts else ""

    def install(self) -> None:
        ways: list[tuple[Any, str, Call]] = [
            (FileIO, "__init__", self._open),
            (os, "stat", self._stat),
            *((os.path, name, self._stat) for name in native_tests()),
            (SourceFileLoader, "path_stats", self._begin_loading),
            (SourceFileLoader, "source_to_code", self._compile),
            (FileFinder, "_fill_cache", self._list),
            (_bootstrap, "_find_spec", self._find_unless_missing),
        ]
        for owner, name, around in ways:
            gate.patcher.stand_in(owner, name, passing_errors(getattr(owner, name), around))
        gate.patcher.replace(PathFinder, "_get_spec", staticmethod(passing_errors(_get_spec, self._find)))
        gate.patcher.catch_up_in(sys.modules[os.name])

    def _absolute(self, path: Any) -> str:
        """Empty if it is no path."""
        if not isinstance(path, str | os.PathLike):
            return ""
        return _joined(self.cwd(), str.__str__(os.fsdecode(path)))

    def _open(self, plain: Call, raw: FileIO, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        has_opener = kwargs.get("opener") or any(args[1:])
        if (path := self._absolute(file)) in self._texts and not has_opener and not flags_of(mode) & WRITES:
            return plain(raw, file, mode, True, lambda _, flags: os.open(self._copies.place(path), flags))
        return as_game(plain, raw, file, mode, *args, **kwargs)

    def _stat(self, plain: Call, path: Any, **kwargs: Any) -> Any:
        full = self._absolute(path) if kwargs.get("dir_fd") is None else ""
        if full in self._texts or (full in self._folders and not os.access(full, os.F_OK)):
            path = self._copies.place(full)
        return plain(path, **kwargs)

    def _list(self, plain: Call, finder: Any) -> None:
        """For a game that asks a folder's own finder, as `pkgutil` hands it out."""
        plain(finder)
        if (folder := self._absolute(finder.path)) in self._folders:
            finder._path_cache |= set(os.listdir(self._copies.place(folder)))

    def _begin_loading(self, plain: Call, loader: object, path: str) -> Any:
        self._loads[full := self._absolute(path)] += 1
        if not (texts := self._texts.get(full)):
            if full in self._found_files:
                self.lacks(full)
            return plain(loader, path)
        gate.aside(self._copies.put, full, texts[min(self._loads[full], len(texts)) - 1])
        if sys._getframe(2).f_code.co_name == "get_code":  # and not `py_compile`
            raise OSError("a file with no time is not taken from today's cache")
        return plain(loader, path)

    def _compile(self, plain: Call, loader: object, data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return plain(loader, data, path, *args, **kwargs)
        except SyntaxError as error:
            if error.lineno and self._absolute(path) in self._texts:  # the parser quotes today's file
                error.text = b"".join(data.splitlines(True)[error.lineno - 1 :][:1]).decode(errors="replace")
            raise

    def _find_unless_missing(self, plain: Call, name: str, *args: Any) -> Any:
        is_found = gate.read(IMPORT, lambda name, is_found: is_found, name, True)
        return plain(name, *args) if is_found else None

    def _find(self, plain: Call, name: str, entries: Any, target: object = None) -> Any:
        recorded = self._modules.get(name, {})
        for entry in entries if recorded else ():
            if found := recorded.get(self._absolute(entry)):
                return _spec(name, *found)
        # A file that the game's folder has gained since must not hide a library.
        others = [it for it in entries if not self._has_code_in(self._absolute(it))]
        for searched in (others, entries):
            spec = plain(name, searched, target)
            if spec and (spec.loader or spec.submodule_search_locations):
                return spec
        return _spec(name, *self._off_path[name]) if name in self._off_path else spec

    def _has_code_in(self, folder: str) -> bool:
        return folder in self._folders and os.path.basename(folder) not in ("site-packages", "dist-packages")


_get_spec: Call = vars(PathFinder)["_get_spec"].__get__(None, PathFinder)


@lru_cache(1024)
def _joined(folder: str, path: str) -> str:
    """Each import asks it of every folder on the path."""
    return os.path.normpath(os.path.join(folder, path))


def _spec(name: str, file: str | None, folders: list[str] | None) -> ModuleSpec | None:
    if file:
        return spec_from_file_location(name, file, submodule_search_locations=folders and list(folders))
    spec = ModuleSpec(name, None)
    spec.submodule_search_locations = list(folders or ())
    return spec
