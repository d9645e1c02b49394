"""Native code for tests, and what the kernel can do about it."""

import ctypes
import platform
import socket
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

from .needs import lacking, need_program


def has_supervisor():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    return (
        sys.platform == "linux"
        and platform.machine() in ("x86_64", "aarch64")
        and ctypes.CDLL(None).syscall(444, None, 0, 1) >= 2  # Landlock's version
        and not (scope.exists() and int(scope.read_text()) > 1)
    )


def need_supervisor():
    if not has_supervisor():
        lacking("a Linux with Landlock and seccomp")


def without_supervisor(folder):
    """The environment of a Python that has a thread before the game, and so cannot fork one."""
    (site := folder / "early").mkdir()
    text = "import threading, time\nthreading.Thread(target=time.sleep, args=(999,), daemon=True).start()"
    (site / "sitecustomize.py").write_text(text)
    return {"PYTHONPATH": str(site)}


def build_library(folder, name, source):
    path = folder / f"{name}.so"
    command = [need_program("cc"), "-shared", "-fPIC", "-w", "-xc", "-", "-o", path]
    subprocess.run(command, input=textwrap.dedent(source), text=True, check=True)
    return path


@contextmanager
def listening():
    """Gives a function that counts what has come to its `port` since its last call."""

    def heard():
        listener.sendto(b"last", listener.getsockname())
        return list(iter(lambda: listener.recv(9), b"last")).count(b"x")  # another test's game may dial it

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        heard.port = listener.getsockname()[1]
        yield heard
