"""Windows has no process groups and no `exec`. A process that waits for another in a job stands in for both.

A host runs this file by its path, with the name of an event and a command line, so it imports nothing of
ours. When the host sets that event, this ends the game and what it has started, but for the user's own
applications. To kill this process is to kill those too.
"""

import _signal  # type: ignore[import-not-found]
import ctypes
import os
import sys

if sys.platform == "win32":
    import _overlapped  # type: ignore[import-not-found]
    import _winapi

assert sys.platform == "win32"

_MEMBERS, _EXTENDED_LIMITS = 3, 9
_BREAKAWAY_OK, _SILENT_BREAKAWAY, _KILL_ON_CLOSE = 0x800, 0x1000, 0x2000
_TO_ASK_END_AND_AWAIT = 0x1000 | 0x1 | 0x100000
_CONSOLE_SUBSYSTEM = 3
_MOST_MEMBERS, _LONGEST_PATH = 4096, 32768
_DYING_MILLISECONDS = 5000
_ENDED, _CANNOT_START = 1, 127

_kernel = ctypes.WinDLL("kernel32")  # our own, since the game may set other types on `windll`'s
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p
_kernel.GetCommandLineW.restype = ctypes.c_wchar_p


class _Limits(ctypes.Structure):
    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("others", ctypes.c_byte * (124 if sys.maxsize > 1 << 32 else 92)),
    )


class _Members(ctypes.Structure):
    _fields_ = (
        ("assigned", ctypes.c_uint32),
        ("listed", ctypes.c_uint32),
        ("pids", ctypes.c_size_t * _MOST_MEMBERS),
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


def _new_job(process: int, flags: int) -> ctypes.c_void_p:
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    _set_limits(job, flags)
    _kernel.AssignProcessToJobObject(job, ctypes.c_void_p(process))
    return job


def _start(program: str | None, command_line: str, environment: dict[str, str]) -> tuple[int, int]:
    """Its handle and its id."""
    process, _, pid, _ = _winapi.CreateProcess(
        program, command_line, None, None, True, 0, environment, None, _Start()
    )
    for number in (_signal.SIGINT, _signal.SIGBREAK):  # the console sends them to both
        _signal.signal(number, _signal.SIG_IGN)
    return process, pid


def start_again(environment: dict[str, str]) -> None:
    """Runs this process's own command, and ends with its exit code. Raises OSError if it cannot start."""
    if sys.prefix != sys.base_prefix:  # a venv's python.exe has started the real one with this
        environment = environment | {"__PYVENV_LAUNCHER__": sys.executable}
    process, _ = _start(_winapi.GetModuleFileName(0), _kernel.GetCommandLineW(), environment)
    _new_job(process, _BREAKAWAY_OK | _SILENT_BREAKAWAY | _KILL_ON_CLOSE)  # it dies with us, and alone
    _winapi.WaitForSingleObject(process, _winapi.INFINITE)
    _winapi.ExitProcess(_winapi.GetExitCodeProcess(process))


def _run_family(event_name: str, command_line: str) -> None:
    ending = _overlapped.CreateEvent(None, True, False, event_name)
    job = _new_job(_winapi.GetCurrentProcess(), _BREAKAWAY_OK | _KILL_ON_CLOSE)
    try:
        game, pid = _start(None, command_line, dict(os.environ))
        if _winapi.WaitForMultipleObjects([ending, game], False, _winapi.INFINITE) == _winapi.WAIT_OBJECT_0:
            _end_members(job, pid)
            _kernel.TerminateProcess(ctypes.c_void_p(game), _ENDED)  # in case the system has allowed no job
            _winapi.WaitForSingleObject(game, _DYING_MILLISECONDS)
    finally:
        _set_limits(job, _BREAKAWAY_OK)  # what is left runs on, as after a plain run
    _winapi.ExitProcess(_winapi.GetExitCodeProcess(game))


def _end_members(job: ctypes.c_void_p, game: int) -> None:
    """It spares an application, which may hold the user's work, and what that has started."""
    spared: set[int] = set()
    seen = {os.getpid()}
    while pids := _members(job) - seen:  # again, since one may have started another meanwhile
        seen |= pids
        handles = {pid: handle for pid in pids if (handle := _open(pid))}
        parents = {pid: _parent(handle) for pid, handle in handles.items()}
        spared |= {pid for pid, handle in handles.items() if pid != game and _is_application(handle)}
        while children := {pid for pid, parent in parents.items() if parent in spared} - spared:
            spared |= children
        doomed = [handle for pid, handle in handles.items() if pid not in spared]
        for handle in doomed:
            _kernel.TerminateProcess(handle, _ENDED)
        for handle in doomed:  # until they are gone, their files can be neither moved nor removed
            _kernel.WaitForSingleObject(handle, _DYING_MILLISECONDS)
        if not doomed:
            return


def _members(job: ctypes.c_void_p) -> set[int]:
    members = _Members()
    _kernel.QueryInformationJobObject(job, _MEMBERS, ctypes.byref(members), ctypes.sizeof(members), None)
    return set(members.pids[: members.listed])


def _open(pid: int) -> ctypes.c_void_p:
    return ctypes.c_void_p(_kernel.OpenProcess(_TO_ASK_END_AND_AWAIT, False, pid))


def _parent(process: ctypes.c_void_p) -> int:
    basics = (ctypes.c_size_t * 6)()
    ctypes.WinDLL("ntdll").NtQueryInformationProcess(process, 0, basics, ctypes.sizeof(basics), None)
    return int(basics[5])


def _is_application(process: ctypes.c_void_p) -> bool:
    """A program that is made for windows and is no Python, as a browser or an editor is."""
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    _kernel.QueryFullProcessImageNameW(process, 0, path, ctypes.byref(ctypes.c_uint32(_LONGEST_PATH)))
    if not path.value or os.path.basename(path.value).lower().startswith(("python", "pyw.")):
        return False
    try:
        with open(path.value, "rb") as file:
            file.seek(0x3C)  # there it says where its PE header is
            file.seek(int.from_bytes(file.read(4), "little") + 92)
            return int.from_bytes(file.read(2), "little") != _CONSOLE_SUBSYSTEM
    except OSError:
        return True


if __name__ == "__main__":
    try:
        _run_family(*sys.argv[1:])
    except OSError as error:
        print(f"hitstop: cannot start {sys.argv[2]}: {error.strerror}", file=sys.stderr)
        sys.exit(_CANNOT_START)
