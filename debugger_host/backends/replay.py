"""A recording that is ready to be played: checked, copied into a folder of its own, and under a keeper."""

import itertools
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from tempfile import mkdtemp

from ...protocol.errors import LocalError
from ...recording import seeding
from ...recording.reader import open_recording
from ...recording.trust import is_own
from ..text import counted, safe_line, shortened
from .launch import LaunchPlan

_KEEPER = os.path.join(os.path.dirname(__file__), "replay_keeper.py")
_PYTHON_OPTION = re.compile(r"-O|-P|-Xutf8=[01]|-W[^\0]+")
_MOST_SHOWN = 300


class Replay:
    """It plays a copy, so what runs is what was checked, whatever becomes of the file meanwhile."""

    def __init__(self, path: str, *, is_trusted: bool, is_growing: bool = False) -> None:
        """`is_growing` is for a live game's recording, which is not copied. Raises LocalError."""
        open_recording(path).close()  # before anything is copied
        self.name = path
        self._runs = itertools.count(1)
        self._home = mkdtemp(prefix="hitstop-replay-")
        self.folder = ""  # of the newest process
        self.copy = path if is_growing else os.path.join(self._home, "run.hitstop")
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", _KEEPER, self._home],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # it outlasts our console
        )
        try:
            self._check(is_trusted)
        except BaseException:
            self.close()
            raise

    def _check(self, is_trusted: bool) -> None:
        try:
            if self.copy != self.name:
                shutil.copyfile(self.name, self.copy)
        except OSError as error:
            raise LocalError(f"cannot copy {self.name} to play it: {error.strerror or error}") from error
        with closing(open_recording(self.copy)) as recording:
            if not (is_trusted or is_own(recording)):
                raise LocalError(
                    f"{self.name} was not made by you on this machine, or has been changed. To play it is to "
                    "run code of its choosing; if you trust it, say so with --trust (in an editor, `trust`)"
                )
        self.header, self.ticks, self.notes = recording.header, recording.ticks, recording.notes
        self.root = recording.header.root
        self.damage = recording.damage and f"{self.name} {recording.damage}"
        ends = [note for note in recording.notes.get("end", ()) if type(note) is str]
        self.why_ended = self.shown("".join(ends[-1:]))  # if before the game did
        for option in self.header.python_options:
            if not _PYTHON_OPTION.fullmatch(option):
                raise LocalError(
                    f"{self.name} asks for a Python option that no run has: {self.shown(option)}"
                )
        if any("\0" in each for each in (*self.header.arguments, self.header.cwd, self.header.root)):
            raise LocalError(f"{self.name} is damaged: its header has a NUL in a name")

    def shown(self, text: str) -> str:
        """What the recording or its replay says, as one safe line."""
        return shortened(safe_line(text.replace(self.copy, self.name)), _MOST_SHOWN)

    def describe(self) -> str:
        parts = [f"this is a replay of {self.name}, which has {counted(self.ticks, 'tick')}"]
        if self.why_ended:
            parts.append(f"it ends before the game did: {self.why_ended}")
        if self.damage:
            parts.append(f"{self.shown(self.damage)}, and what is whole in it plays")
        return "; ".join(parts)

    def plan(self, python: str, engine: str | None = None, folder: str | None = None) -> LaunchPlan:
        """The agent looks for a project that has moved in `folder`, by default the working one."""
        header = self.header
        return LaunchPlan(
            header.arguments,
            python,
            engine,
            folder,
            {**seeding.seed_variables(os.environ.get(seeding.VARIABLE), header.hash_seed)},
            header.python_options,
            replay=self,
        )

    def flags(self) -> list[str]:
        """For a new process, which gets an empty folder."""
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)
        self.folder = os.path.join(self._home, str(next(self._runs)))
        os.mkdir(self.folder)
        return ["+replayfile", self.copy, "+replayfolder", self.folder]

    def watch(self, pid: int) -> None:
        """The process that the keeper is to end if the host dies; 0 for none."""
        assert self._keeper.stdin
        with suppress(OSError, ValueError):  # it has been closed
            self._keeper.stdin.write(b"%d\n" % pid)

    def close(self) -> None:
        assert self._keeper.stdin
        with suppress(OSError, ValueError):  # it has been closed
            self._keeper.stdin.write(b"\n")
        self._keeper.stdin.close()
        self._keeper.wait()
