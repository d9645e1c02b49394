"""A process that can be ended together with all that it has started."""

import os
import signal
import subprocess
import sys
import weakref
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

if sys.platform == "win32":
    import _overlapped  # type: ignore[import-not-found]
    import _winapi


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
            name = f"hitstop-end-{os.urandom(8).hex()}"
            self._ending = _overlapped.CreateEvent(None, True, False, name)
            weakref.finalize(self, _winapi.CloseHandle, self._ending)
            command = [python, "-I", "-S", job, name, subprocess.list2cmdline(command)]
            options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        self.popen: subprocess.Popen[bytes] = subprocess.Popen(command, start_new_session=True, **options)

    def wait(self) -> int:
        return self.popen.wait()

    def end(self, *, forcefully: bool) -> None:
        if sys.platform == "win32":
            _overlapped.SetEvent(self._ending)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, signal.SIGKILL if forcefully else signal.SIGTERM)
