"""What differs between systems. A test that belongs to others is deselected, so a skip stays a fault."""

import ctypes
import sys
import venv

import pytest

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")

MARKS = {  # what each says, and whether such a test runs here
    "linux(reason)": ("its subject is Linux's, such as checkpoints, seccomp or X11", sys.platform == "linux"),
    "posix(reason)": ("its subject is POSIX's, such as fork, signals or a pty", not IS_WINDOWS),
    "windows": ("its subject is Windows's", IS_WINDOWS),
    "wine_lacks(what)": ("it is meant for Windows too, but Wine has a gap there", not IS_WINE),
}
_ABSENT = {mark.partition("(")[0] for mark, (_, runs) in MARKS.items() if not runs}
_BY_FIXTURE = {
    "screen": ("linux", "X11"),
    "bare_screen": ("linux", "X11"),
    "open_terminal": ("posix", "a pty"),
}


def user_folders(home):
    """The environment of a user whose key, cache and state are in that folder."""
    names = "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"
    return {name: str(home / name) for name in names} | {"WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home)}


def bare_environment(folder):
    """Makes a venv with nothing in it, and returns its Python."""
    venv.create(folder, symlinks=not IS_WINDOWS)
    return str(folder / ("Scripts/python.exe" if IS_WINDOWS else "bin/python"))


def mark_by_fixtures(item):
    for fixture, (name, reason) in _BY_FIXTURE.items():
        if fixture in item.fixturenames:
            item.add_marker(getattr(pytest.mark, name)(reason))


def belongs_here(item):
    return not any(mark.name in _ABSENT for mark in item.iter_markers())
