"""SQLite's layer over the operating system, its VFS, through which it reads the clock and seeds `random()`.

A Python may have SQLite built in with no symbols, so the way there leads through a connection.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from .objects import c_api

_OK, _ERROR = 0, 1
_SAVE_CHANCE, _RESTORE_CHANCE = 5, 6  # for `sqlite3_test_control`
_Clock = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64))
_Chance = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
_keep_for_good = c_api("Py_IncRef", None, ctypes.py_object)


class _Vfs(ctypes.Structure):
    """`sqlite3_vfs`, as far as its second version."""

    _fields_ = (
        ("version", ctypes.c_int),
        ("sizes", ctypes.c_int * 2),
        ("next", ctypes.c_void_p),
        ("name_data_files_and_libraries", ctypes.c_void_p * 10),
        ("chance", ctypes.c_void_p),
        ("sleep_old_clock_and_error", ctypes.c_void_p * 3),
        ("clock", ctypes.c_void_p),
    )


class SqliteSystem:
    def __init__(self, connection: object) -> None:
        """`connection` is open on the default VFS, which heads the list of all."""
        database = ctypes.c_void_p.from_address(id(connection) + object.__basicsize__)
        self._all = list(_listed_from(ctypes.c_void_p.from_address(database.value or 0).value))
        self._default = self._all[0]
        self._true_chance = _Chance(self._default.chance)
        self._replaced: list[tuple[_Vfs, str, int]] = []

    def pass_clock_through(self, around: Callable[[int], int | None]) -> None:
        """`around` gets and gives milliseconds. None makes the reading fail."""
        true_clock, ok, error = _Clock(self._default.clock), _OK, _ERROR

        def clock(vfs: int, moment: Any) -> int:
            if (status := true_clock(vfs, moment)) != ok:
                return int(status)
            if (given := around(moment[0])) is None:
                return error
            moment[0] = given
            return ok

        self._replace("clock", _Clock(clock))

    def pass_seed_through(self, around: Callable[[bytes], bytes]) -> None:
        def chance(vfs: int, size: int, seed: int) -> int:
            count: int = self._true_chance(vfs, size, seed)
            ctypes.memmove(seed, around(ctypes.string_at(seed, size)).ljust(size), size)
            return count

        self._replace("chance", _Chance(chance))

    def keep_seed_in_forks(self) -> None:
        """SQLite seeds again in a process other than the one in which it has last asked for chance."""
        if hasattr(os, "register_at_fork"):
            vfs, room = ctypes.addressof(self._default), ctypes.create_string_buffer(64)
            os.register_at_fork(after_in_child=lambda: self._true_chance(vfs, len(room), room))

    def restore(self) -> None:
        while self._replaced:
            setattr(*self._replaced.pop())

    def _replace(self, field: str, function: Any) -> None:
        _keep_for_good(function)  # a thread may be on its way into it
        true = getattr(self._default, field)
        for vfs in self._all:
            if getattr(vfs, field) == true:  # the others pass the call on to one of these
                self._replaced.append((vfs, field, true))
                setattr(vfs, field, ctypes.cast(function, ctypes.c_void_p).value)


def forget_seed(module: object) -> bool:
    """SQLite then asks for one when it next needs it. False if this Python hides that function."""
    try:
        _library_of(module)["sqlite3_randomness"](0, None)
    except (OSError, AttributeError):
        return False
    return True


@contextmanager
def keeping_chance(module: object) -> Iterator[None]:
    """To open or write a database draws on the generator of `random()`. This takes that back, if it can."""

    def control(order: int) -> None:
        with suppress(OSError, AttributeError):
            _library_of(module)["sqlite3_test_control"](order)

    control(_SAVE_CHANCE)
    try:
        yield
    finally:
        control(_RESTORE_CHANCE)


def _library_of(module: object) -> ctypes.CDLL:
    return ctypes.CDLL("sqlite3.dll" if os.name == "nt" else getattr(module, "__file__", None))


def _listed_from(address: int | None) -> Iterator[_Vfs]:
    while address:
        if (vfs := _Vfs.from_address(address)).version >= 2:
            yield vfs
        address = vfs.next
