"""Records what surrounds a run: its files, its environment, its source and its libraries."""

import sys
from collections.abc import Iterator

from ....runtime.game_modules import GameModules
from ....runtime.private_imports import _is_library as is_library
from ....runtime.project import Provenance
from ....world.clocks import true_time
from ....world.gate import gate
from ....world.sources.environment import Environment
from ....world.sources.files import databases, doors
from ....world.sources.files.live_disk import LiveDisk
from ....world.sources.secrets import Secrets
from ..recorder import Recorder
from .code_recorder import START_NOTE, CodeRecorder, declare_package_data
from .versions import LIBRARY_NOTE, Libraries, text_encoding

_SECONDS_IN_A_FLUSH = 0.2  # the entries wait for this work


class RecordedSurroundings:
    def __init__(
        self, recorder: Recorder, game_modules: GameModules, disk: type[LiveDisk] = LiveDisk
    ) -> None:
        self._recorder, self._project = recorder, game_modules.project
        self._secrets = Secrets()
        self.disk = disk(self._secrets, recorder, self._project.root, self._is_librarys)
        self._code = CodeRecorder(recorder, self.disk, game_modules.has_file)
        self._libraries = Libraries()

    def declare(self) -> None:
        doors.declare(self.disk)
        databases.declare()
        Environment(self._secrets).declare()
        declare_package_data()
        self._code.start()
        path = list(map(str, sys.path))
        libraries = [it for it in path if is_library(it) and it != self._project.root]
        self._recorder.note(START_NOTE, {"path": path, "libraries": libraries, "encoding": text_encoding()})
        self._recorder.flushing.add(self._flush)

    def _is_librarys(self, path: str) -> bool:
        return self._project.provenance_of(path, path) is not Provenance.GAME

    def _flush(self) -> None:
        is_last = gate.tape is not self._recorder
        while self._code.work():  # all of it, since no entry plays without its source
            pass
        end = true_time() + _SECONDS_IN_A_FLUSH
        for _ in self._steps():
            if not is_last and true_time() > end:
                break
        for part in (self._code, self.disk, self.disk.assets):
            part.flush()

    def _steps(self) -> Iterator[None]:
        while self._code.imported:
            if version := self._libraries.version_of(name := self._code.imported.popleft()):
                self._recorder.note(LIBRARY_NOTE, [name, version])
            yield
        while self.disk.assets.work():
            yield
