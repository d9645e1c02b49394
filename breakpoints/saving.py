"""Saves a change to the breakpoints file, while editors, shells and other hosts may be writing to it too.

The file is changed in place, never replaced. So it keeps its links and its owner, and whoever has it open
still writes to the real one. Hosts take turns by a lock. Others take no lock, so we overwrite only bytes
that we have read, grow the file only by appending, and shorten it only while nobody else has it open.
"""

import errno
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from .file import MAX_FILE_BYTES, Document, FileError, check_is_file, decode
from .patience import patiently

if sys.platform == "win32":
    import _winapi
    import msvcrt
else:
    import fcntl

_TURN_SECONDS = 5.0  # for another host to finish
_CLOSE_SECONDS = 0.2  # for another program to close the file
_RETRY_SECONDS = 0.001
_FILE_SHARE_READ = 1


def save_change(path: Path, change: Callable[[Document], Document]) -> Document:
    """Applies `change` to what the file holds now, and returns the result."""
    try:
        check_is_file(path)
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        for _ in _tries(_TURN_SECONDS):
            with _locked(target) as file:
                _recover(target, file)
                document = change(decode(path, old := patiently(lambda: _read(file))))
                new = document.text.encode("utf-8", "surrogateescape")
                if len(new) > MAX_FILE_BYTES:
                    raise FileError(f"{path} would be larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
                if new == old or _rewrite(target, file, old, new):
                    return document
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from error
    raise FileError(f"cannot write {path}: another program keeps rewriting it")


def tidy(path: Path) -> None:
    """Finishes what a host that was killed in a write has left."""
    with suppress(OSError, FileError):
        check_is_file(target := Path(os.path.realpath(path)))
        if not target.exists():
            for journal in _journals(target):
                journal.unlink()
        elif _journals(target):
            with _locked(target) as file:
                _recover(target, file)


def _rewrite(path: Path, file: FileIO, old: bytes, new: bytes) -> bool:
    """False if an editor has saved the file meanwhile."""
    growth = max(len(new) - len(old), 0)
    with patiently(lambda: path.open("ab")) as end:
        end.write(_blank(growth))
        end.flush()
        size = end.tell() if growth else len(old)
    before = _read(file)[:size]
    if not before.startswith(old) or len(before) < size:
        return False
    new += before[len(old) : size - growth]  # appended since we read
    after = new + _blank(size - len(new))
    journal = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with FileIO(journal, "w") as copy:
            _write(copy, before + b"\0" + after)
    except OSError:
        journal.unlink(missing_ok=True)
        _shorten(file, before, size - growth)
        raise
    if is_unchanged := _read(file).startswith(before):
        _write(file, after)
    _remove(journal)
    if is_saved := is_unchanged and os.path.samestat(os.fstat(file.fileno()), path.stat()):
        _shorten(file, after, len(new))
    return is_saved


def _shorten(file: FileIO, expected: bytes, size: int) -> None:
    """Cuts off our blanks, as a save's last step. They stay if that could cut off what another writes."""
    if size < len(expected):
        with _alone(file) as alone:
            if alone and _read(alone) == expected:
                alone.truncate(size)


def _recover(path: Path, file: FileIO) -> None:
    """A journal holds the text before and after a write. A torn file is one up to a point, then the other."""
    for journal in _journals(path):
        before, _, after = patiently(journal.read_bytes).partition(b"\0")
        found = _read(file)[: len(before)]
        written = next((at for at, byte in enumerate(found[: len(after)]) if byte != after[at]), len(found))
        if len(before) == len(after) and found != before and found[written:] == before[written:]:
            _write(file, after)
        _remove(journal)


def _remove(journal: Path) -> None:
    with suppress(PermissionError):  # the change is saved all the same, and the next one tidies up
        patiently(journal.unlink)


def _journals(path: Path) -> list[Path]:
    name = re.compile(rf"\.{re.escape(path.name)}\.[0-9]+\.tmp")
    return [each for each in path.parent.iterdir() if name.fullmatch(each.name) and each.is_file()]


def _blank(size: int) -> bytes:
    return b"\n".rjust(size) if size else b""


def _read(file: FileIO) -> bytes:
    file.seek(0)
    return file.read(2 * MAX_FILE_BYTES)


def _write(file: FileIO, data: bytes) -> None:
    file.seek(0)
    while data:
        data = data[file.write(data) :]
    os.fsync(file.fileno())


def _tries(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(_RETRY_SECONDS)
        yield


@contextmanager
def _locked(path: Path) -> Iterator[FileIO]:
    if path.exists() and not path.stat().st_mode & 0o222:  # the system would let root write it
        raise FileError(f"{path} is read-only")
    for _ in _tries(_TURN_SECONDS):
        # Closed between tries, so that the host whose turn it is can be alone with it.
        with patiently(lambda: FileIO(path, "r+", opener=_open_or_create)) as file:
            if _try_lock(file):
                yield file
                return
    raise FileError(f"cannot write {path}: another program has locked it")


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o666)


if sys.platform == "win32":

    def _open_as_only_writer(path: str, _: int) -> int:
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        handle = _winapi.CreateFile(os.fspath(path), access, _FILE_SHARE_READ, 0, _winapi.OPEN_EXISTING, 0, 0)
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def _try_lock(file: FileIO) -> bool:
    try:
        if sys.platform == "win32":
            file.seek(2**30)  # its locks keep readers out too, so take a byte that none reads
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some network drives have no locks
        if sys.platform == "win32":
            return error.errno == errno.EINVAL
        return not isinstance(error, BlockingIOError | PermissionError)
    return True


@contextmanager
def _alone(file: FileIO) -> Iterator[FileIO | None]:
    """Linux grants a lease only if nobody else has the file open, and then makes whoever opens it wait.

    Windows keeps other writers out only from an opening on, so there this closes `file`.
    """
    if sys.platform == "win32":
        file.close()
        for _ in _tries(_CLOSE_SECONDS):
            try:
                alone = FileIO(file.name, "r+", opener=_open_as_only_writer)
            except OSError:
                continue
            with alone:
                yield alone
            return
        yield None
    elif sys.platform != "linux":
        yield file
    else:
        for _ in _tries(_CLOSE_SECONDS):
            try:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the usual SIGIO would end the host
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except BlockingIOError:
                continue
            except OSError:  # it is another user's, or its file system has no leases
                pass
            try:
                yield file
            finally:
                with suppress(OSError):
                    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            return
        yield None
