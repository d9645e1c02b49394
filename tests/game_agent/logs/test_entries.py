from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from hitstop.game_agent.logs.entries import Backlog, next_number, size_of
from hitstop.protocol.log_rules import LEVELS

ROOM = 10


def entry(level):
    return next_number(), level, "category", "message", "", "file", 1, 0, 0.0, "thread"


@given(st.lists(st.one_of(st.integers(0, len(LEVELS) - 1), st.just("take")), min_size=40, max_size=100))
def test_a_backlog_keeps_order_and_drops_the_oldest_of_the_lowest_level(steps):
    size = size_of(entry(0))
    backlog, expected, dropped = Backlog(ROOM * size), [], Counter()
    for step in steps:
        if step == "take":
            assert backlog.take(2 * size) == expected[:2]
            del expected[:2]
            continue
        expected.append(entry(step))
        backlog.add(expected[-1])
        if len(expected) > ROOM:
            loser = min(expected, key=lambda each: each[1])
            expected.remove(loser)
            dropped[LEVELS[loser[1]]] += 1
    assert backlog.take(ROOM * size) == expected
    assert (backlog.take_dropped(), backlog.take_dropped()) == (dropped, {})
