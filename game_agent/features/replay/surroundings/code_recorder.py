"""Puts the game's source in the recording, with where each module was found."""

import os
import sys
from collections import deque
from contextlib import suppress
from functools import partial
from importlib import _bootstrap, _bootstrap_external
from importlib.machinery import ModuleSpec, SourceFileLoader
from io import FileIO
from typing import Any

from ....runtime.faults import as_game
from ....runtime.threads import hide_our_frames
from ....world.gate import gate
from ....world.source import Call, Source
from ....world.sources.files.disk import real_fstat, real_stat
from ....world.sources.files.live_disk import LiveDisk
from ....world.tape import Tape

START_NOTE = "start"  # {"path": `sys.path`, "libraries": those of its entries, "encoding": of text files}
SOURCES_NOTE = "sources"  # lists of [path, digest], one for each time that a text was loaded
MODULES_NOTE = "modules"  # lists of [name, file or None, the package's folders or None, is on the path]
BINARIES_NOTE = "binaries"  # [path, size, time] of a large zip or a native module, which is an asset
IMPORT = Source("an import", key=lambda name, is_found: name)  # of a module that has once been missing
_MOST_IN_A_NOTE = 200
_MOST_READ_AT_ONCE = 32  # before an edit can come. The rest of a large game waits for a flush or a stop.
_MOST_EMBEDDED_BYTES = 16 << 20


def declare_package_data() -> None:
    """`pkgutil.get_data` reads through the import system, whose own readings go past the gate."""
    plain = SourceFileLoader.get_data

    def get_data(loader: Any, path: Any) -> Any:
        try:
            if str(path).endswith((".py", ".pyc")) or str(path) == loader.path:
                return gate.unrecorded(plain, loader, path)
            with as_game(FileIO, path) as file:
                return file.readall()
        except BaseException as error:
            hide_our_frames(error)
            raise

    gate.patcher.stand_in(SourceFileLoader, "get_data", get_data)


class _Load:
    """Of one text, with the time and size that Python saw."""

    def __init__(self, path: str, time: float, size: int) -> None:
        self.path, self.time, self.size = path, time, size
        self.digest = b""  # until it has been read


class CodeRecorder:
    def __init__(self, tape: Tape, disk: LiveDisk, is_games: Call) -> None:
        self.imported: deque[str] = deque()  # the libraries, by their top names
        self._tape, self._disk, self._is_games = tape, disk, is_games
        self._loads: deque[_Load] = deque()
        self._embedded: set[tuple[str, float]] = set()
        self._missing: set[str] = set()
        self._lists: dict[str, deque[list[object]]] = {SOURCES_NOTE: deque(), MODULES_NOTE: deque()}
        disk.changing.append(self._before_change)

    def start(self) -> None:
        gate.patcher.replace(_bootstrap_external, "_path_stat", partial(real_stat))  # past the gate
        self._after(_bootstrap, "_find_spec", self._on_found)
        self._after(SourceFileLoader, "path_stats", self._on_loading)
        if os.path.isfile(script := vars(sys.modules["__main__"]).get("__file__") or ""):
            self._embed(script)

    def work(self) -> bool:
        """One short step. False if nothing was waiting."""
        if not self._loads:
            return False
        self._read(load := self._loads[0])
        self._loads.popleft()  # only now, or the game could change the file meanwhile
        if load.digest:
            self._lists[SOURCES_NOTE].append([load.path, load.digest])
        return True

    def flush(self) -> None:
        for name, rows in self._lists.items():
            while rows:
                self._tape.note(name, [rows.popleft() for _ in range(min(len(rows), _MOST_IN_A_NOTE))])

    def _after(self, owner: Any, name: str, listener: Call) -> None:
        plain, tape = getattr(owner, name), self._tape

        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                result = plain(*args, **kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise
            try:
                listener(result, *args)
            except FileNotFoundError:  # a finder of the game's may name any file
                pass
            except RecursionError:
                raise
            except Exception as error:
                tape.give_up(f"an import cannot be recorded ({error!r})")
            return result

        gate.patcher.stand_in(owner, name, call)

    def _on_found(self, spec: ModuleSpec | None, name: str, *rest: object) -> None:
        if not spec or name in self._missing:
            self._missing.add(name)
            gate.read(IMPORT, lambda name, is_found: is_found, name, bool(spec))
        if not spec:
            return
        file = spec.origin if spec.has_location else None
        folders = None if spec.submodule_search_locations is None else list(spec.submodule_search_locations)
        if not (place := file or (folders and folders[0])):
            return
        if not self._is_games(place):
            if "." not in name and not gate.is_aside:
                self.imported.append(name)
        elif archive := getattr(spec.loader, "archive", None):
            self._embed(archive)
        else:
            is_on_path = os.path.dirname(folders[0] if folders else place) in sys.path_importer_cache
            self._lists[MODULES_NOTE].append([name, file, folders, is_on_path])
            if file and file.endswith(".pyc"):
                self._embed(file)
            elif file and not file.endswith((".py", ".pyw")):
                self._refer(file)

    def _on_loading(self, status: dict[str, Any], loader: object, path: str) -> None:
        if self._is_games(path):
            full = os.path.normpath(path) if path.startswith(os.sep) else self._disk.path_of(path)
            self._loads.append(load := _Load(full, status["mtime"], status["size"]))
            if len(self._loads) <= _MOST_READ_AT_ONCE:
                self._read(load)

    def _before_change(self, path: str) -> None:
        for load in list(self._loads):
            if load.path.startswith(path):
                self._read(load)

    def _read(self, load: _Load) -> None:
        """On any thread."""
        if load.digest:
            return
        with suppress(OSError), FileIO(load.path) as file:
            data = file.read(load.size + 1)
            if len(data) == load.size and real_fstat(file.fileno()).st_mtime == load.time:
                load.digest = self._tape.keep(self._disk.secrets.hide(data))
        if not load.digest:
            self._tape.give_up(f"{load.path} changed just as the game imported it")

    def _embed(self, path: str) -> None:
        """A file of code that the import system loads in another way."""
        status = real_stat(path := self._disk.path_of(path))
        if status.st_size > _MOST_EMBEDDED_BYTES:
            self._refer(path)
        elif (path, status.st_mtime) not in self._embedded:
            self._embedded.add((path, status.st_mtime))
            self._loads.append(load := _Load(path, status.st_mtime, status.st_size))
            self._read(load)

    def _refer(self, path: str) -> None:
        if (path, 0) not in self._embedded:
            self._embedded.add((path, 0))
            self._tape.note(BINARIES_NOTE, [path, *self._disk.assets.refer(path, real_stat(path))])
