"""Puts a replay where the recorded run was: among its source, its files and its environment."""

import os
import sys
from contextlib import suppress
from typing import Any, ClassVar

from .....recording.reader import open_recording
from ....runtime.console import say
from ....runtime.descriptors import high_numbers
from ....runtime.flags import Flags
from ....runtime.limits import explain
from ....runtime.project import Project
from ....runtime.settings import settings
from ....world.gate import gate
from ....world.sources.environment import Environment
from ....world.sources.files import databases, doors
from ....world.sources.files.entries import DirEntry
from ....world.sources.files.places import Move
from ....world.sources.files.replay_disk import ReplayDisk
from ....world.sources.secrets import Secrets
from ....world.tape import Tape
from ..file_guard import write_no_bytecode
from .code_recorder import BINARIES_NOTE, START_NOTE, declare_package_data
from .recorded_code import RecordedCode
from .versions import LIBRARY_NOTE, Libraries, text_encoding

_MOST_DOUBTS = 2  # that a departure names


class ReplayedSurroundings:
    """The launcher makes it first of all, since even the game's script may be in the recording alone."""

    current: ClassVar["ReplayedSurroundings"]

    def __init__(self, flags: Flags) -> None:
        """Raises LocalError."""
        ReplayedSurroundings.current = self
        self.mismatches: list[str] = []
        self._doubts: list[str] = []
        self._shows_stops = flags.wants_host
        self._is_test, self._folder = flags.is_test, flags.replay_folder
        self._say = explain if flags.is_spawned else say
        self._working_folder = os.getcwd()
        self._secrets = Secrets.of_today()
        with high_numbers():  # the game's files get the numbers that they had
            self.recording = recording = open_recording(flags.replay_file or "")
        self._header, self._notes = recording.header, recording.notes
        self._code = None if self._is_test else RecordedCode(recording, self._folder, self._secrets)
        self._start: dict[str, Any] = next(iter(recording.notes[START_NOTE]), {})
        settings.has_log_file = False
        write_no_bytecode(gate.patcher)
        if self._code:
            self._code.lacks.add(lambda path: self._tell(f"the recording lacks {path}, so today's runs"))
            self._code.install()

    def find(self, target: str) -> str:
        """The script's full path."""
        recorded = os.path.join(self._header.cwd, target)
        if self._code:
            return recorded
        return Move(self._header, self._working_folder, self._header.root).todays(recorded)

    def cwd(self) -> str:
        return self._header.cwd if self._code else self._working_folder

    def restore_path(self) -> None:
        """The recorded `sys.path`, with this machine's libraries."""
        libraries = self._start.get("libraries", ())
        recorded = [it for it in self._start.get("path", ()) if it in sys.path or it not in libraries]
        if self._code:
            sys.path[:] = recorded + [entry for entry in sys.path if entry not in recorded]
        else:
            move = Move(self._header, self._working_folder, self._header.root)
            for entry in recorded[not sys.flags.safe_path :]:
                if entry not in sys.path:
                    sys.path.append(next(filter(os.path.exists, move.candidates(entry)[1:]), entry))

    def declare(self, tape: Tape, project: Project) -> None:
        root = self._header.root if self._code else project.root
        move, secrets = Move(self._header, self._working_folder, root), self._secrets
        disk = ReplayDisk(secrets, tape, self._folder, move, self._header.cwd, project)
        with suppress(OSError):
            os.chdir(move.find(disk.cwd()))
        if self._code:
            self._code.cwd, disk.source_at = disk.cwd, self._code.place_of
            gate.patcher.replace(project, "files_on_disk", self._code.files)
        doors.declare(disk)
        DirEntry.stat = os.DirEntry.stat
        databases.declare()
        Environment(secrets).declare()
        declare_package_data()
        self._compare(disk)

    def explain(self, departure: str) -> str:
        """A refusal of native code has its own cause."""
        causes = self.mismatches + ([] if "`allow-native`" in departure else self._doubts[:_MOST_DOUBTS])
        return f"{departure} ({'; '.join(causes)})" if causes else departure

    def doubt(self, text: str) -> None:
        self._doubts.insert(0, text)
        if self._shows_stops:
            self._say(text)

    def _compare(self, disk: ReplayDisk) -> None:
        libraries = Libraries()
        pairs = [
            (f"Python {self._header.python}", f"Python {sys.version.split()[0]}"),
            (f"the platform {self._header.platform}", sys.platform),
            (f"the encoding {self._start.get('encoding', text_encoding())}", text_encoding()),
            *((then, libraries.version_of(name) or f"no {name}") for name, then in self._notes[LIBRARY_NOTE]),
        ]
        for then, now in pairs:
            if not f" {then}".endswith(f" {now}"):
                self._tell(f"it was recorded with {then}, and this is played with {now}")
        for path, size, time in self._notes[BINARIES_NOTE] if self._code else ():
            if problem := disk.problem_with(path, (size, time)):
                self._tell(problem)

    def _tell(self, mismatch: str) -> None:
        if mismatch not in self.mismatches:
            self.mismatches.append(mismatch)
            self._say(mismatch)
