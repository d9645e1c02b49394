"""Reads the game's code ahead of a checkpoint, or each of its forks would have to before it could step."""

import sys
from time import process_time

from ....runtime.project import Provenance
from ....runtime.threads import running_frames
from ....tracing.code_index import CodeIndex
from ....tracing.script import Script

_SECONDS = 0.03  # each time. A large game takes several checkpoints.


class Warming:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._done: set[int] = set()  # scripts, by number
        self._modules = 0  # that were loaded when all had been read

    def go_on(self) -> None:
        """The files that are running come first."""
        if len(sys.modules) == self._modules:
            return
        deadline = process_time() + _SECONDS
        running = [self._index.info(frame.f_code).script for frame in running_frames()]
        for script in (*running, *self._index.scripts()):
            if script.provenance is Provenance.GAME and script.number not in self._done:
                self._read(script)
                if process_time() > deadline:
                    return
        self._modules = len(sys.modules)

    def _read(self, script: Script) -> None:
        self._done.add(script.number)
        for code in script.codes():
            _ = self._index.info(code).entries
