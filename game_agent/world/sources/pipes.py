"""Reading and writing a channel, by its number or as a file."""

import os
import sys
from io import FileIO
from typing import Any

from ..gate import gate
from ..source import Call, Nature, Source
from .channels import OUTPUTS, dummy, dummy_pipe, is_channel, number_of, renumber
from .kinds import after_library, checksum, declare_all, fill, filled

_HOLDS = "typed text, and what other programs gave the game"
_FILE_TYPE = "file"
_fileno = FileIO.fileno


def declare() -> None:
    writes = _FileWrites()

    def made(numbers: Any, *args: object) -> Any:
        writes.declare()
        return numbers

    def load_pipe(numbers: Any, *args: object) -> Any:
        return made(dummy_pipe(numbers))

    declare_all(os, "os", "pipe pipe2 openpty", Nature.STREAM, save=made, load=load_pipe)
    declare_all(os, "os", "eventfd", Nature.STREAM, load=lambda number, *_, **__: dummy(number))
    declare_all(os, "os", "dup", Nature.STREAM, when=_is_other_channel, load=load_copy)
    declare_all(os, "os", "eventfd_write", Nature.EFFECT)
    _declare_reads(os, "os", "read eventfd_read", "readinto", _is_input)
    _declare_reads(FileIO, _FILE_TYPE, "read readall", "readinto", lambda it, *_: is_channel(_fileno(it)))
    gate.declare(
        os,
        "readv",
        Source(
            "os.readv",
            when=_is_input,
            save=lambda count, _, buffers: filled(buffers, count),
            load=lambda data, call, _, buffers: fill(buffers, data),
            spare=lambda *_: 0,
            holds=_HOLDS,
        ),
    )
    declare_all(os, "os", "write", Nature.EFFECT, when=_is_other_channel, about=_about_write)
    declare_all(os, "os", "writev sendfile", Nature.EFFECT, when=_is_other_channel)
    after_library("fcntl", _declare_fcntl)


def load_copy(recorded: int, dup: Call, number: int) -> int:
    return renumber(dup(number), recorded)


class _FileWrites:
    """Every `print` would pass this source, so it waits until the game has a pipe."""

    def __init__(self) -> None:
        self._is_declared = False

    def declare(self) -> None:
        if gate.tape and not self._is_declared:
            self._is_declared = True
            declare_all(FileIO, _FILE_TYPE, "write", Nature.EFFECT, when=_is_other_file, about=_about_write)


def _declare_reads(owner: Any, label: str, giving: str, filling: str, when: Call) -> None:
    """Past the recording, every channel is at its end."""
    declare_all(owner, label, giving, when=when, spare=lambda *_: b"", holds=_HOLDS)
    declare_all(
        owner,
        label,
        filling,
        when=when,
        save=lambda count, _, buffer: None if count is None else filled([buffer], count),
        load=lambda data, call, _, buffer: None if data is None else fill([buffer], data),
        spare=lambda *_: 0,
        holds=_HOLDS,
    )


def _is_input(fd: int, *args: object) -> bool:
    return is_channel(fd)


def _is_other_channel(number: int = -1, /, *args: object, out_fd: int = -1, **kwargs: object) -> bool:
    return (number := max(number, out_fd)) not in OUTPUTS and is_channel(number)


def _is_other_file(file: FileIO, data: object) -> bool:
    return _is_other_channel(_fileno(file))


def _about_write(channel: object = None, data: object = None, *more: object, **kwargs: object) -> str:
    return checksum(data)


def _declare_fcntl(fcntl: Any) -> None:
    def save(result: object, file: object, request: int, given: object = 0, *more: object) -> object:
        return [result, filled([given], sys.maxsize) if _is_changed(given, *more) else None]

    def load(data: Any, call: Call, file: object, request: int, given: object = 0, *more: object) -> object:
        if data[1] is not None:
            fill([given], data[1])
        return data[0]

    def is_asked(file: object, *args: object) -> bool:
        return (number := number_of(file)) in OUTPUTS or is_channel(number)

    declare_all(fcntl, "fcntl", "ioctl", Nature.EFFECT, when=is_asked, save=save, load=load)
    declare_all(fcntl, "fcntl", "fcntl", when=lambda file, what, *_: what == fcntl.F_GETFL and is_asked(file))


def _is_changed(given: Any, may_change: object = True) -> bool:
    return bool(may_change) and not isinstance(given, int | str) and not memoryview(given).readonly
