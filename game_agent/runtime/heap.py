"""Finding objects among all that the collector knows."""

import gc
import operator
from collections.abc import Callable, Iterable
from itertools import chain, compress, repeat, starmap
from typing import Any
from weakref import ref

from .classes import address_of

_PLAIN_HOLDERS = {address_of(dict), address_of(tuple)}


def all_objects(
    is_wanted_type: Callable[[Any], bool], key: Callable[[type], Any] | None = None, *, weakly: bool = False
) -> list[Any]:
    """`is_wanted_type` gets each type, or its `key`. Both have to be written in C, and refuse a `tuple`."""
    # All in C: while we hold every object, another thread that is building a tuple could not resize it.
    objects: list[Any] = []
    fill = map(objects.extend, map(gc.get_objects, [None]))
    kinds = map(key, map(type, objects)) if key else map(type, objects)
    found = compress(objects, map(is_wanted_type, kinds))
    return _take(fill, map(ref, found) if weakly else found, objects)


def all_held(kind: type) -> list[Any]:
    """For a class that the collector does not know. Nor does it know a dict or tuple of only such things."""
    held: list[Any] = []
    holders = compress(held, map(_PLAIN_HOLDERS.__contains__, map(address_of, map(type, held))))
    fill = map(held.extend, starmap(gc.get_referents, chain(map(gc.get_objects, [None]), [holders])))
    return _take(fill, compress(held, map(operator.is_, map(type, held), repeat(kind))), held)


def _take(fill: Iterable[None], found: Iterable[Any], everything: list[Any]) -> list[Any]:
    """Our lists may be among their own items, so they are emptied, or that cycle would keep all alive."""
    taken = list(chain(filter(None, fill), found, map(operator.call, [everything.clear])))
    result = taken[:-1]
    taken.clear()
    return result
