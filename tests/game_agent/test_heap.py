"""Searching among all objects."""

import gc
import operator
import weakref
from functools import partial

from hitstop.game_agent.runtime.heap import all_held, all_objects


def test_a_search_of_the_heap_leaves_no_cycle_that_keeps_its_finds_alive():
    mortal = set[int]()
    weak, holder = weakref.ref(mortal), [{"key": (span := range(3),)}]
    gc.disable()
    try:
        assert any(each is mortal for each in all_objects(partial(operator.is_not, tuple)))
        assert any(each is span for each in all_held(range))
        del mortal, holder
        assert weak() is None
    finally:
        gc.enable()
