"""Reading and writing a channel, by its number or as a file."""

import io
import os
import sys
from functools import cache
from io import FileIO
from typing import Any

from ..arguments import ask_number_once
from ..gate import gate
from ..source import Call, Nature, Source
from .channels import OUTPUTS, dummy, dummy_pipe, is_channel, leads_out, number_of, renumber
from .kinds import (
    about_data,
    after_library,
    all_of_it,
    declare_all,
    fill,
    filled,
    no_answer,
    pretend,
)

_HOLDS = "typed text, and what other programs gave the game"
_FILE_TYPE = "file"
_CHANCE = ("/dev/urandom", "/dev/random")
DUMMY_DEVICE = "/dev/zero"
HARMLESS_DEVICES = (os.devnull, "/dev/stdout", "/dev/stderr")
_fileno = FileIO.fileno


def declare() -> None:
    _declare_devices()
    declare_all(os, "os", "pipe pipe2 openpty", Nature.STREAM, save=_save_pipe, load=_load_pipe)
    declare_all(os, "os", "eventfd", Nature.STREAM, load=lambda number, *_, **__: dummy(number))
    declare_all(os, "os", "dup", Nature.STREAM, when=_leads_out, load=load_copy)
    declare_all(os, "os", "eventfd_write", Nature.EFFECT)
    _declare_reads(os, "os", "read eventfd_read", "readinto", _is_input)
    _declare_reads(FileIO, _FILE_TYPE, "read readall", "readinto", lambda it, *_: is_channel(_fileno(it)))
    if console := vars(io).get("_WindowsConsoleIO"):  # in a replay it is a file
        _declare_reads(console, _FILE_TYPE, "read readall", "readinto", lambda *_: True)
    gate.declare(
        os,
        "readv",
        Source(
            "os.readv",
            Nature.STREAM,
            when=_is_input,
            save=lambda count, _, buffers: filled(buffers, count),
            load=lambda data, call, _, buffers: fill(buffers, data),
            spare=lambda *_: 0,
            holds=_HOLDS,
        ),
    )
    declare_all(os, "os", "write", Nature.EFFECT, when=_leads_out, about=about_data, spare=pretend(all_of_it))
    declare_all(os, "os", "writev sendfile", Nature.EFFECT, when=_leads_out)
    after_library("fcntl", _declare_fcntl)


def load_copy(recorded: int, dup: Call, number: int) -> int:
    return renumber(dup(number), recorded)


@cache
def _declare_file_writes() -> None:
    """Every `print` passes this source, so it waits until the game has a pipe or a device."""
    if gate.tape:
        declare_all(
            FileIO,
            _FILE_TYPE,
            "write",
            Nature.EFFECT,
            when=_file_leads_out,
            about=about_data,
            spare=pretend(all_of_it),
        )


def _save_pipe(numbers: tuple[int, int], *args: object) -> object:
    _declare_file_writes()
    return numbers


def _load_pipe(numbers: tuple[int, int], *args: object) -> object:
    _declare_file_writes()
    return dummy_pipe(numbers)


def _declare_devices() -> None:
    """Even to open one may have an effect. All other paths are files."""

    def is_device_file(
        raw: object, file: Any, mode: str = "", closefd: bool = True, opener: Any = None
    ) -> bool:
        return not opener and is_device(file)  # an opener calls `os.open`

    def load_file(data: Any, call: Call, raw: object, file: Any, mode: str = "r", *_: Any, **__: Any) -> None:
        call(raw, file, mode, True, lambda *_: _load_device(data))

    def spare(last: object, call: Call, /, *args: Any, **kwargs: Any) -> object:
        if any(isinstance(each, str) and each in _CHANCE for each in args):
            return call(*args, **kwargs)
        no_answer()

    declare_all(
        os, "device", "open", Nature.STREAM, when=is_device, save=_save_device, load=_load_device, spare=spare
    )
    opening = Source(
        "the opening of a device",
        Nature.STREAM,
        when=is_device_file,
        save=lambda _, raw, /, *args, **kwargs: _save_device(_fileno(raw)),
        load=load_file,
        spare=spare,
    )
    gate.declare(FileIO, "__init__", opening)


def is_device(path: Any, *args: object, **kwargs: object) -> bool:
    if isinstance(path, int):
        return False
    name = os.path.normpath(os.fsdecode(path))
    return name.startswith("/dev/") and not name.startswith("/dev/shm") and name not in HARMLESS_DEVICES


def _save_device(number: int, *args: object, **kwargs: object) -> object:
    if not is_channel(number):
        raise ValueError("its name is a device's, but it is none")
    _declare_file_writes()
    try:
        os.lseek(number, 0, os.SEEK_CUR)
    except OSError:
        return number, False
    return number, True


def _load_device(data: tuple[int, bool], *args: object, **kwargs: object) -> int:
    number, can_seek = data
    _declare_file_writes()
    return renumber(os.open(DUMMY_DEVICE, os.O_RDWR), number) if can_seek else dummy(number)


def _declare_reads(owner: Any, label: str, giving: str, filling: str, when: Call) -> None:
    """Past the recording, every channel is at its end."""
    declare_all(owner, label, giving, Nature.STREAM, when=when, spare=lambda *_: b"", holds=_HOLDS)
    declare_all(
        owner,
        label,
        filling,
        Nature.STREAM,
        when=when,
        save=lambda count, _, buffer: None if count is None else filled([buffer], count),
        load=lambda data, call, _, buffer: None if data is None else fill([buffer], data),
        spare=lambda *_: 0,
        holds=_HOLDS,
    )


def _is_input(fd: int, *args: object) -> bool:
    return is_channel(fd)


def _leads_out(number: int = -1, /, *args: object, out_fd: int = -1, **kwargs: object) -> bool:
    return leads_out(max(number, out_fd))


def _file_leads_out(file: FileIO, data: object) -> bool:
    return leads_out(_fileno(file))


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
    for name in ("ioctl", "fcntl"):
        ask_number_once(fcntl, name, (0, ""))


def _is_changed(given: Any, may_change: object = True) -> bool:
    return bool(may_change) and not isinstance(given, int | str) and not memoryview(given).readonly
