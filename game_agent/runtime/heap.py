"""Finding objects among all that the collector knows."""

import gc
import operator
from collections.abc import Callable
from itertools import chain, compress
from typing import Any


def all_objects(is_wanted_type: Callable[[type], bool]) -> list[Any]:
    """`is_wanted_type` has to be written in C, and false for `tuple`."""
    # All in C: while we hold every object, another thread that is building a tuple could not resize it.
    objects: list[Any] = []
    fill = map(objects.extend, map(gc.get_objects, [None]))
    found = compress(objects, map(is_wanted_type, map(type, objects)))
    # The list is among the objects, so empty it, or that cycle would keep them all alive.
    return list(chain(fill, found, map(operator.call, [objects.clear])))[1:-1]
