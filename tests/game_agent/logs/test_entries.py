from collections import Counter
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from hitstop.game_agent.features.logs.entries import enqueue, take_dropped
from hitstop.game_agent.runtime.bounded_queue import BoundedQueue
from hitstop.protocol.log_rules import LEVELS

ROOM = 10
SIZE = 300 + len("message")
NUMBERS = count()


def entry(level):
    return level, "category", "message", "", "file", 1, next(NUMBERS), 0.0, "thread"


@given(st.lists(st.one_of(st.integers(0, len(LEVELS) - 1), st.just("take")), min_size=40, max_size=100))
def test_a_queue_keeps_order_and_drops_the_oldest_of_the_lowest_level(steps):
    queue, expected, dropped = BoundedQueue(ROOM * SIZE, len(LEVELS)), [], Counter()
    for step in steps:
        if step == "take":
            assert queue.take(2 * SIZE) == expected[:2]
            del expected[:2]
            continue
        expected.append(entry(step))
        enqueue(queue, expected[-1])
        if len(expected) > ROOM:
            loser = min(expected, key=lambda each: each[0])
            expected.remove(loser)
            dropped[LEVELS[loser[0]]] += 1
    assert queue.take(ROOM * SIZE) == expected
    assert (take_dropped(queue), take_dropped(queue)) == (dropped, {})
