"""What a replay has met that is not recorded. The user hears of it, and a departure names it as a cause."""

import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice
from types import CodeType
from typing import Any

from ...runtime.cpython.objects import hashes_by_address
from .native.doors import KNOWN

_WEAK_NAMES = frozenset(("weakref", "WeakMethod"))
_DATE_WORDS, _DATE_TYPES = {"now", "today"}, ("M8", "<M8", "datetime64")
_MOST_MEMBERS = 64  # of one set, to look at


class Doubts:
    def __init__(self, tell: Callable[[str, bool], None]) -> None:
        """`tell` also gets whether a stop could show something else for it than the game had."""
        self._tell = tell
        self._told: set[str] = set()

    def on_collected(self, container: str) -> None:
        self._doubt(
            f"the collector has taken members out of {container}; a replay collects at other times, "
            "so there it may hold more or fewer",
            can_show=True,
        )

    def on_loading(self, codes: list[CodeType], names: set[str]) -> None:
        if not _WEAK_NAMES.isdisjoint(names) or any(it.co_name == "__del__" for it in codes):
            self._doubt("the game has `__del__` or weak references, and a replay collects at other times")
        if not _DATE_WORDS.isdisjoint(texts := set(_texts_in(codes))) and any(
            text.startswith(_DATE_TYPES) for text in texts
        ):
            self._doubt('"now" or "today" in a numpy array of dates is not recorded', can_show=True)

    def on_set(self, members: list[Any], kinds: set[type]) -> None:
        """A check has come to one that is not of plain values alone."""
        if tuple in kinds:
            tuples = (it for it in islice(members, _MOST_MEMBERS) if type(it) is tuple)
            kinds = {*kinds, *map(type, chain.from_iterable(tuples))}
        for kind in filter(hashes_by_address, kinds):
            what = "classes" if issubclass(kind, type) else "None" if kind is type(None) else ""
            what = what or f"`{type.__getattribute__(kind, '__name__')}` objects"
            self._doubt(f"the game has a set that holds {what}, whose order is not recorded", can_show=True)

    def on_native_code(self, package: str) -> None:
        if package and package not in KNOWN and package not in sys.stdlib_module_names:
            self._doubt("what the game's native code reads by itself is not recorded")

    def _doubt(self, text: str, *, can_show: bool = False) -> None:
        if text not in self._told:
            self._told.add(text)
            self._tell(text, can_show)


def _texts_in(codes: list[CodeType]) -> Iterator[str]:
    for constant in chain.from_iterable(code.co_consts for code in codes):
        yield from (it for it in (constant if type(constant) is tuple else [constant]) if type(it) is str)
