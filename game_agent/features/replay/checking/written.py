"""What the game writes to files, since a value may show nowhere else.

Bytes are only kept as they leave Python's buffers. All other work waits for a check, and is part of its cost.
The gate looks through this module's frames, as through its own.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedRandom, BufferedWriter, FileIO, TextIOWrapper
from itertools import count
from types import FrameType
from typing import Any
from weakref import ref
from zlib import adler32, crc32

from ....runtime.game_modules import GameModules
from ....runtime.threads import hide_our_frames
from ....world.callers import caller_past_gate
from ....world.gate import gate
from ....world.source import Call
from ....world.sources.files.disk import Disk
from .printed import REMARKERS, SIGNS_OF_REMARKS

_MOST_BYTES = 256 << 10  # from the start of one opening
_MOST_FILES = 32  # that wait for a check
# A file that another library opens may hold anything, such as a cache of this machine's.
_OPENERS = ("bz2", "codecs", "contextlib", "gzip", "lzma", "os", "pathlib", "tempfile", "zipfile")
_Name = tuple[int, int, int]


class _File:
    """One opening."""

    def __init__(self, raw: FileIO, path: str) -> None:
        self.path, self.data = path, bytearray()
        self.raw = ref(raw, self._on_freed)
        self.is_void = False  # it has got what may differ in an exact replay
        self.checked = 0  # bytes

    @property
    def is_closed(self) -> bool:
        return (raw := self.raw()) is None or raw.closed

    def _on_freed(self, reference: object, gate: Any = gate) -> None:
        if gate.tape and gate.is_aside:  # the collector has yet to flush it, which we will not see
            self.is_void = True


class Written:
    def __init__(self, game_modules: GameModules) -> None:
        self._is_games = game_modules.has_namespace
        self._files: dict[_Name, _File] = {}  # in the order of their opening
        self._by_descriptor: dict[int, _File] = {}
        self._counts: dict[int, Iterator[int]] = {}  # by lane
        self._hears_writes = False

    def listen(self) -> None:
        plain, gate_ = FileIO.__init__, gate  # as a global it would be gone at shutdown

        def __init__(raw: FileIO, /, *args: Any, **kwargs: Any) -> None:
            if not gate_.tape:
                return plain(raw, *args, **kwargs)
            try:
                plain(raw, *args, **kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise
            if type(raw) is FileIO and raw.writable():
                self._follow(raw, caller_past_gate(1))
            return None

        gate.patcher.stand_in(FileIO, "__init__", __init__)

    def take(self) -> list[Any]:
        """Plain data, for each file that has grown or closed."""
        marks = []
        for name, file in list(self._files.items()):
            is_over = file.is_closed or len(file.data) >= _MOST_BYTES
            length = len(file.data) if is_over else file.data.rfind(b"\n") + 1
            # Threads may write to one file in any order, so then only the whole of it can be compared.
            if gate.has_threads:
                is_ready = is_over and length < _MOST_BYTES
            else:
                is_ready = is_over or length > file.checked
            if is_ready and _is_comparable(file):
                marks.append(
                    [name, length, is_over, gate.has_threads, _digest(file, length, gate.has_threads)]
                )
                file.checked = length
            if is_over or file.is_void:
                self._forget(name)
        return marks

    def difference(self, marks: Any) -> str:
        """The path of a file that differs, if there is one."""
        for name, length, is_over, in_any_order, digest in marks:
            if not (file := self._files.get(name := tuple(name))):
                continue
            if len(file.data) < length or (in_any_order and not file.is_closed):
                differs = file.is_closed  # or the rest is in its buffer
            else:
                is_longer = is_over and len(file.data) > length
                differs = is_longer or _digest(file, length, in_any_order) != digest
            if differs and _is_comparable(file):
                return file.path
            if is_over:
                self._forget(name)
        return ""

    def _follow(self, raw: Any, frame: FrameType | None) -> None:
        lane = gate.lane_behind(frame)
        while frame and not self._is_games(frame.f_globals) and _package_of(frame) in _OPENERS:
            frame = frame.f_back
        if not (lane and frame and self._is_games(frame.f_globals)):
            return
        number = next(self._counts.setdefault(lane.number, count()))
        if not (path := Disk.current.path_of(raw.fileno())):
            return
        # Where the game can read too, the size of the buffer decides which bytes are written again.
        name = lane.number, number, raw._blksize if raw.readable() else 0
        self._files[name] = self._by_descriptor[raw.fileno()] = _File(raw, path)
        if len(self._files) > _MOST_FILES:
            files = list(self._files.items())
            self._forget(next((name for name, file in files if file.is_closed), files[0][0]))
        if not self._hears_writes:
            self._hear_writes()

    def _forget(self, name: _Name) -> None:
        if file := self._files.pop(name, None):
            file.is_void = True
            file.data.clear()

    def _hear_writes(self) -> None:
        """Every `print` passes this, so it waits until the game has opened a file."""
        self._hears_writes = True
        plain, by_descriptor, gate_ = FileIO.write, self._by_descriptor, gate

        def write(raw: FileIO, /, *args: Any, **kwargs: Any) -> Any:
            if not gate_.tape:
                return plain(raw, *args, **kwargs)
            try:
                length = plain(raw, *args, **kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise
            with suppress(TypeError, ValueError):  # another thread has closed it meanwhile
                if (file := by_descriptor.get(FileIO.fileno(raw))) and not file.is_void and file.raw() is raw:
                    _keep(file, args[0], length, caller_past_gate(1))
            return length

        gate.patcher.stand_in(FileIO, "write", write)
        for kind in (TextIOWrapper, BufferedWriter, BufferedRandom) if gate.is_replay else ():
            gate.patcher.stand_in(kind, "write", self._noticing_onlookers(kind.write))

    def _noticing_onlookers(self, plain: Call) -> Call:
        """What an expression of the user's writes may stay in the buffer until the game flushes that."""

        def write(stream: Any, /, *args: Any, **kwargs: Any) -> Any:
            if gate.is_aside or (gate.in_condition and gate.in_condition(sys._getframe())):
                raw = _raw_of(stream)
                for file in list(self._files.values()):
                    file.is_void |= raw is not None and file.raw() is raw
            try:
                return plain(stream, *args, **kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise

        return write


def _keep(file: _File, data: Any, length: int, caller: FrameType | None) -> None:
    if (room := _MOST_BYTES - len(file.data)) <= 0:
        return
    is_console = file.raw() in (_raw_of(sys.stdout), _raw_of(sys.stderr))  # which anyone may write to
    if is_console or not caller or _package_of(caller) in REMARKERS or not gate.lane_behind(caller):
        file.is_void = True
    else:
        with memoryview(data) as given, given.cast("B") as view:
            file.data += view[: min(length, room)]


def _raw_of(stream: Any) -> object:
    """It runs none of the game's code."""
    if type(stream) is TextIOWrapper:
        stream = stream.buffer
    return stream.raw if type(stream) in (BufferedWriter, BufferedRandom) else stream


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_comparable(file: _File) -> bool:
    signs = [
        *SIGNS_OF_REMARKS,
        "Warning: ",
        " at 0x",
        sys.prefix,
        sys.base_prefix,
        *map(str, list(gate.idents)),
    ]
    file.is_void = file.is_void or any(os.fsencode(sign) in file.data for sign in signs)
    return not file.is_void


def _digest(file: _File, length: int, in_any_order: bool) -> int:
    data = file.data[:length]
    return adler32(data) & 0xFFFF if in_any_order else crc32(data)  # that half of it is the bytes' sum
