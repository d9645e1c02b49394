"""Where a replay finds what the recorded run had at a path: in its own folder, or on today's disk."""

import os
import sys
from contextlib import suppress
from io import FileIO

from .....recording.header import Header
from . import true_os
from .disk import is_within


class Copies:
    """A tree in the replay's folder that mirrors the game's paths. It has no links that could lead out."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def place(self, path: str) -> str:
        drive, rest = os.path.splitdrive(os.path.normpath(os.path.join(os.sep, path)))
        return os.path.join(self._folder, "".join(filter(str.isalnum, drive)), rest.lstrip(os.sep))

    def make_folder(self, path: str) -> str:
        if not true_os.isdir(place := self.place(path)):
            if (parent := os.path.dirname(path)) != path:
                self.make_folder(parent)
            self.remove(path)
            true_os.makedirs(place)
        return place

    def make_room(self, path: str) -> str:
        """For a file."""
        self.make_folder(os.path.dirname(path))
        if true_os.isdir(place := self.place(path)):
            self.remove(path)
        return place

    def put(self, path: str, data: bytes) -> str:
        """A copy that is right stays, since the game may have it open, and write to it."""
        place = self.make_room(path)
        with suppress(OSError), FileIO(place) as file:
            if file.readall() == data:
                return place
        self.remove(path)
        with true_os.create(place) as copy:
            copy.write(data)
        return place

    def remove(self, path: str) -> None:
        if true_os.isdir(place := self.place(path)):
            # By path, since a descriptor could pass for one of the game's.
            for name in true_os.listdir(place):
                self.remove(os.path.join(path, name))
        with suppress(OSError):
            (true_os.rmdir if true_os.isdir(place) else true_os.remove)(place)


class Move:
    """How the game's folder has moved since the recording."""

    def __init__(self, header: Header, working_folder: str, root: str) -> None:
        """`root` is the folder of the code that runs, which only in a test is not the recorded one."""
        self._header, self._working_folder = header, working_folder
        self._then, self._now = header.root, root
        # The game may have been started from above its code, with its data beside that.
        while not is_within(header.cwd, self._then) and _is_deep(self._then) and _is_deep(self._now):
            self._then, self._now = os.path.dirname(self._then), os.path.dirname(self._now)
        if not is_within(header.cwd, self._then) or not _is_deep(self._then):
            self._then, self._now = header.root, root

    def as_then(self, path: str) -> str:
        return _moved(path, self._now, self._then)

    def as_now(self, path: str) -> str:
        return _moved(path, self._then, self._now)

    def within_game(self, path: str) -> str:
        return path.removeprefix(self._now)

    def candidates(self, path: str) -> list[str]:
        """Where today's disk may have it."""
        places = [path]
        for base in (self._header.cwd, self._header.root, os.path.dirname(self._header.root)):
            with suppress(ValueError):  # on another drive
                relative = os.path.relpath(self.as_then(path), base)
                places.append(os.path.normpath(os.path.join(self._working_folder, relative)))
        _, is_installed, inside = path.partition(f"-packages{os.sep}")
        return places + [os.path.join(entry, inside) for entry in sys.path if is_installed]

    def todays(self, script: str) -> str:
        """The one in the working folder comes before the one at the recorded place."""
        return next(filter(os.path.exists, self.candidates(script)[1:]), script)

    def find(self, path: str) -> str:
        """The path itself if today's disk has it nowhere."""
        is_moved = not true_os.isdir(self._now) and is_within(path, self._now)
        return next(filter(true_os.lexists, self.candidates(path) if is_moved else ()), path)


def _is_deep(folder: str) -> bool:
    parent = os.path.dirname(folder)
    return os.path.dirname(parent) != parent


def _moved(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if old != new and is_within(path, old) else path
