"""Windows has no process groups and no `exec`. A process that waits for another in a job stands in for both.

To kill the one that waits is to kill the other and all that it has started. A host runs this file by its
path, with a command line, so it imports nothing of ours.
"""

import _signal  # type: ignore[import-not-found]
import ctypes
import os
import sys

if sys.platform == "win32":
    import _winapi

assert sys.platform == "win32"

_EXTENDED_LIMITS, _BREAKAWAY_OK, _KILL_ON_CLOSE = 9, 0x800, 0x2000
_CANNOT_START = 127

_kernel = ctypes.WinDLL("kernel32")  # our own, since the game may set other types on `windll`'s
_kernel.CreateJobObjectW.restype = ctypes.c_void_p
_kernel.GetCommandLineW.restype = ctypes.c_wchar_p


class _Limits(ctypes.Structure):
    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("others", ctypes.c_byte * (124 if sys.maxsize > 1 << 32 else 92)),
    )


class _Start:
    """What `subprocess.STARTUPINFO` holds. That module is slow to import, and the game may have its own."""

    dwFlags, wShowWindow, lpAttributeList = _winapi.STARTF_USESTDHANDLES, 0, None

    def __init__(self) -> None:
        self.hStdInput = _inheritable(_winapi.STD_INPUT_HANDLE)
        self.hStdOutput = _inheritable(_winapi.STD_OUTPUT_HANDLE)
        self.hStdError = _inheritable(_winapi.STD_ERROR_HANDLE)


def _inheritable(stream: int) -> int | None:
    if handle := _winapi.GetStdHandle(stream):
        _kernel.SetHandleInformation(ctypes.c_void_p(handle), 1, 1)
    return handle


def _set_limits(job: ctypes.c_void_p, flags: int) -> None:
    limits = _Limits(flags=flags)
    _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))


def become(program: str | None, command_line: str, environment: dict[str, str]) -> None:
    """Runs it, and ends with its exit code. Raises OSError if it cannot start."""
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    _set_limits(job, _BREAKAWAY_OK | _KILL_ON_CLOSE)
    _kernel.AssignProcessToJobObject(job, ctypes.c_void_p(_winapi.GetCurrentProcess()))
    try:
        process, *_ = _winapi.CreateProcess(
            program, command_line, None, None, True, 0, environment, None, _Start()
        )
        for number in (_signal.SIGINT, _signal.SIGBREAK):  # the console sends them to both
            _signal.signal(number, _signal.SIG_IGN)
        _winapi.WaitForSingleObject(process, _winapi.INFINITE)
    finally:
        _set_limits(job, _BREAKAWAY_OK)  # what it leaves behind runs on, as after a plain run
    _winapi.ExitProcess(_winapi.GetExitCodeProcess(process))


def start_again(environment: dict[str, str]) -> None:
    """As `become`, with this process's own command."""
    if sys.prefix != sys.base_prefix:  # a venv's python.exe has started the real one with this
        environment = environment | {"__PYVENV_LAUNCHER__": sys.executable}
    become(_winapi.GetModuleFileName(0), _kernel.GetCommandLineW(), environment)


if __name__ == "__main__":
    try:
        become(None, sys.argv[1], dict(os.environ))
    except OSError as error:
        print(f"hitstop: cannot start {sys.argv[1]}: {error.strerror}", file=sys.stderr)
        sys.exit(_CANNOT_START)
