"""What a replay has met that is not recorded. The user hears of it, and a departure names it as a cause."""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice
from types import CodeType
from typing import Any

from ...runtime.cpython.objects import hashes_by_address
from .native.doors import KNOWN

_WEAK_NAMES = frozenset(("weakref", "WeakMethod"))
_DATE_WORDS, _DATE_TYPES = {"now", "today"}, ("M8", "<M8", "datetime64")
_THREAD_NAMES = frozenset(("threading", "_thread", "ThreadPoolExecutor", "to_thread", "run_in_executor"))
_NOISE_NAMES = frozenset(("PerlinNoise2", "PerlinNoise3", "StackedPerlinNoise2", "StackedPerlinNoise3"))
_PANDA_NAMES = frozenset(("panda3d.core", "ShowBase", "ursina"))
_VIDEO_NAMES = frozenset(("MovieTexture", "MovieVideo"))
_VIDEO_ENDINGS = (".avi", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv", ".webm", ".wmv")
_SQL_CHANCE = r"(?i)(?<![.\w])random(\(\s*\)|blob\()"
_MOST_MEMBERS = 64  # of one set, to look at


class Doubts:
    """For each, a stop could show something else than the game had."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._told: set[str] = set()
        self._has_threads = self._has_sql_chance = self._has_panda = self._has_video = False  # in any file

    def on_collected(self, container: str) -> None:
        self._doubt(
            f"the collector has taken members out of {container}; a replay collects at other times, "
            "so there it may hold more or fewer"
        )

    def on_loading(self, codes: list[CodeType], names: set[str]) -> None:
        if not _WEAK_NAMES.isdisjoint(names) or any(it.co_name == "__del__" for it in codes):
            self._doubt("the game has `__del__` or weak references, and a replay collects at other times")
        if not _DATE_WORDS.isdisjoint(texts := set(_texts_in(codes))) and any(
            text.startswith(_DATE_TYPES) for text in texts
        ):
            self._doubt('"now" or "today" in a numpy array of dates is not recorded')
        self._has_threads |= not _THREAD_NAMES.isdisjoint(names)
        self._has_sql_chance |= any(re.search(_SQL_CHANCE, it) for it in texts if "random" in it.lower())
        if self._has_threads and self._has_sql_chance:
            self._doubt("the order in which threads draw on SQL's random() is not recorded")
        if not _NOISE_NAMES.isdisjoint(names):
            self._doubt("Panda3D's Perlin noise is not recorded, unless the game gives it a seed")
        self._has_panda |= not _PANDA_NAMES.isdisjoint(names)
        self._has_video |= bool(_VIDEO_NAMES & names) or any(it.endswith(_VIDEO_ENDINGS) for it in texts)
        if self._has_panda and self._has_video:
            self._doubt("the timing of a video in Panda3D is not recorded")

    def on_set(self, members: list[Any], kinds: set[type]) -> None:
        """A check has come to one that is not of plain values alone."""
        if tuple in kinds:
            tuples = (it for it in islice(members, _MOST_MEMBERS) if type(it) is tuple)
            kinds = {*kinds, *map(type, chain.from_iterable(tuples))}
        for kind in filter(hashes_by_address, kinds):
            what = "classes" if issubclass(kind, type) else "None" if kind is type(None) else ""
            what = what or f"`{type.__getattribute__(kind, '__name__')}` objects"
            self._doubt(f"the game has a set that holds {what}, whose order is not recorded")

    def on_native_code(self, package: str) -> None:
        if package and package not in KNOWN and package not in sys.stdlib_module_names:
            self._doubt("what the game's native code reads by itself is not recorded")

    def _doubt(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._tell(text)


def _texts_in(codes: list[CodeType]) -> Iterator[str]:
    for constant in chain.from_iterable(code.co_consts for code in codes):
        yield from (it for it in (constant if type(constant) is tuple else [constant]) if type(it) is str)
