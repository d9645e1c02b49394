"""A process that can be ended together with all that it has started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

_DYING_SECONDS = 5.0


def agent_file(*parts: str) -> str:
    spec = find_spec("hitstop.game_agent")  # which does not import it
    assert spec and spec.origin
    return os.path.join(os.path.dirname(spec.origin), *parts)


class Family:
    """It gets a session of its own, or on Windows a job, so it takes none of our signals."""

    def __init__(self, command: list[str], **options: Any) -> None:
        """With the options of `Popen`, whose errors it raises."""
        if sys.platform == "win32":
            python = getattr(sys, "_base_executable", sys.executable)  # a venv's only starts this one
            job = agent_file("runtime", "cpython", "job.py")
            command = [python, "-I", "-S", job, subprocess.list2cmdline(command)]
            options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        self.popen: subprocess.Popen[bytes] = subprocess.Popen(command, start_new_session=True, **options)
        self._dying: list[Any] = []

    def wait(self) -> int:
        code = self.popen.wait()
        if self._dying:  # until they are gone, their files can be neither moved nor removed
            import psutil

            with suppress(psutil.Error):
                psutil.wait_procs(self._dying, _DYING_SECONDS)
        return code

    def end(self, *, forcefully: bool) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, signal.SIGKILL if forcefully else signal.SIGTERM)
        elif self.popen.returncode is None:
            import psutil  # slow to import

            with suppress(psutil.Error):
                self._dying = psutil.Process(self.popen.pid).children(recursive=True)
            self.popen.kill()
