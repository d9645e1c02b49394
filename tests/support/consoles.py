"""Ctrl-C for a process that a test has started. On Windows that takes a console of its own."""

import signal
import subprocess
import sys

OWN_CONSOLE = {"creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
_CTRL_C = """
import ctypes, signal, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
"""


def interrupt(process):
    if sys.platform == "win32":
        subprocess.run([sys._base_executable, "-I", "-S", "-c", _CTRL_C, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)
