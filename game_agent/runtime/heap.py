"""Finding objects among all that the collector knows."""

import gc
import operator
from collections.abc import Callable
from itertools import chain, compress
from typing import Any
from weakref import ref


def all_objects(
    is_wanted_type: Callable[[Any], bool], key: Callable[[type], Any] | None = None, *, weakly: bool = False
) -> list[Any]:
    """`is_wanted_type` gets each type, or its `key`. Both have to be written in C, and refuse a `tuple`."""
    # All in C: while we hold every object, another thread that is building a tuple could not resize it.
    objects: list[Any] = []
    fill = map(objects.extend, map(gc.get_objects, [None]))
    kinds = map(key, map(type, objects)) if key else map(type, objects)
    found = compress(objects, map(is_wanted_type, kinds))
    kept = map(ref, found) if weakly else found
    # The list is among the objects, so empty it, or that cycle would keep them all alive.
    return list(chain(fill, kept, map(operator.call, [objects.clear])))[1:-1]
