"""The life of a recording: from before the game's first line to its exit, a limit, or `detach`."""

import os
import sys
import time
from contextlib import suppress
from io import FileIO

from ....protocol.errors import LocalError
from ....recording.header import Header
from ....recording.trust import load_secret
from ....recording.writer import Writer
from ...runtime import descriptors, forks
from ...runtime.console import say
from ...runtime.game_modules import GameModules
from ...runtime.hash_seed import known_hash_seed
from ...runtime.project import Project
from ...world.gate import gate
from ...world.ticks import ticks
from .recorder import Recorder
from .run import Run


class RecordedRun(Run):
    def __init__(self, path: str, project: Project, arguments: list[str]) -> None:
        """Raises LocalError."""
        self.path = path
        header, secret = _header(project, arguments), load_secret()
        try:
            self._file = _create(path)
            self.recorder = Recorder(Writer(self._write, secret, header))
        except OSError as error:
            raise LocalError(f"cannot write {path}: {error.strerror}") from error
        super().__init__(self.recorder, GameModules(project))
        self.recorder.gave_up.add(self._on_giving_up)
        gate.patcher.listen(forks.repair, self._leave_to_parent)

    def end(self, why: str) -> None:
        """`why` is empty if the game has come to its end."""
        if gate.tape is self.recorder:
            self.stop()
            self.recorder.close(why)
            descriptors.close_file(self._file)

    def on_exit(self) -> None:
        self.end("")

    def _on_giving_up(self, why: str) -> None:
        self.end(why)
        say(f"the recording ends at tick {ticks.count}, and the game goes on: {why}")

    def _leave_to_parent(self) -> None:
        self.stop()
        descriptors.close_file(self._file)

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]


def _create(path: str) -> FileIO:
    """For its owner alone, since it holds what the game reads."""
    with suppress(FileNotFoundError):
        if os.path.isfile(path):
            os.remove(path)  # a replay that is reading the old one keeps it
    return descriptors.open_file(path, "wb", permissions=0o600)


def _header(project: Project, arguments: list[str]) -> Header:
    if (hash_seed := known_hash_seed()) is None:
        raise LocalError("its string hashes cannot be made again; set PYTHONHASHSEED, or use `hitstop run`")
    options = ["-O"] * sys.flags.optimize + ["-P"] * sys.flags.safe_path + [f"-Xutf8={sys.flags.utf8_mode}"]
    return Header(
        name=project.name,
        arguments=arguments,
        cwd=os.getcwd(),
        root=project.root,
        python=sys.version.split()[0],
        python_options=options + [f"-W{each}" for each in sys.warnoptions],
        platform=sys.platform,
        hash_seed=hash_seed,
        started=time.time(),
    )
