"""The life of a recording: from before the game's first line to its exit, a limit, or `detach`."""

import os
import sys
import time

from ....protocol.errors import LocalError
from ....recording.header import Header
from ....recording.trust import load_secret
from ....recording.writer import Writer
from ...runtime import forks
from ...runtime.game_modules import GameModules
from ...runtime.hash_seed import known_hash_seed
from ...runtime.hooks import Hook
from ...runtime.project import Project
from ...runtime.settings import settings
from ...world.gate import gate
from ...world.ticks import ticks
from .pace import Pace
from .recorder import Recorder
from .run import Run
from .tape_file import TapeFile


class RecordedRun(Run):
    def __init__(self, kept_path: str | None, project: Project, arguments: list[str]) -> None:
        """Without a path it is an unsaved one, which a host seals as it saves. Raises LocalError."""
        self.ended_early: Hook[[]] = Hook()  # on any thread
        self.why_ended = ""
        self._last_tick: int | None = None
        self.header, secret = _header(project, arguments), load_secret() if kept_path else b""
        self.file = TapeFile(kept_path)
        try:
            self.recorder = Recorder(Writer(self.file.append, secret, self.header))
        except OSError as error:
            self.file.close()
            raise LocalError(f"cannot write {self.file.path}: {error.strerror}") from error
        super().__init__(self.recorder, GameModules(project))
        self.recorder.gave_up.add(self._on_giving_up)
        self.recorder.flushing.add(Pace(self.recorder).sample)
        settings.load(project.root)
        self._use_limit()
        gate.patcher.listen(settings.changed, self._use_limit)
        gate.patcher.listen(forks.repair, self.stop)
        gate.patcher.audit("os.exec", lambda *_: self.recorder.flush())

    @property
    def ticks(self) -> int:
        return ticks.count if self._last_tick is None else self._last_tick

    def end(self, why: str) -> None:
        """`why` is empty if the game has come to its end."""
        if gate.tape is self.recorder:
            self._last_tick = ticks.count
            self.stop()
            self.recorder.close(why)

    def on_exit(self) -> None:
        self.end("")

    def on_detach(self) -> None:
        self.end("the debugger has left the game")
        self.file.close()

    def _on_giving_up(self, why: str) -> None:
        self.end(why)
        self._last_tick = self.recorder.ticks_written  # what was waiting may not have fitted
        self.why_ended = f"at tick {self._last_tick}, and the game goes on: {why}"
        self.ended_early()

    def _use_limit(self) -> None:
        self.recorder.writer.limit = settings.recording_mb << 20


def _header(project: Project, arguments: list[str]) -> Header:
    if sys.flags.ignore_environment:
        raise LocalError("with -E or -I, Python takes no seed for its string hashes")
    if (hash_seed := known_hash_seed()) is None:
        raise LocalError("its string hashes cannot be made again; set PYTHONHASHSEED, or use `hitstop run`")
    options = ["-O"] * sys.flags.optimize + ["-P"] * sys.flags.safe_path + [f"-Xutf8={sys.flags.utf8_mode}"]
    try:
        cwd = os.getcwd()
    except OSError as error:
        raise LocalError("its working folder is gone") from error
    return Header(
        name=project.name,
        arguments=arguments,
        cwd=cwd,
        root=project.root,
        python=sys.version.split()[0],
        python_options=options + [f"-W{each}" for each in sys.warnoptions],
        platform=sys.platform,
        hash_seed=hash_seed,
        started=time.time(),
    )
