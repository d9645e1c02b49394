"""The quick test behind `why` must say no after every change that a snapshot shows."""

import sys
import weakref

import pytest

from hitstop.game_agent.features.watch.paths import Path
from hitstop.game_agent.features.watch.questions.sameness import sameness_of
from hitstop.game_agent.features.watch.snapshots import snapshot

WORLD = """
import collections, dataclasses, enum, types
class Side(enum.Enum):
    LEFT, RIGHT = 1, 2
@dataclasses.dataclass
class Point:
    x: float
class Slotted:
    __slots__ = "hp", "later"
class Thing:
    speed = 1
    @property
    def plain(self):
        return self._plain
    @property
    def double(self):
        return self.speed * 2
bare, it, slotted = Thing(), Thing(), Slotted()
it._plain, it.side, it.point, it.things, slotted.hp = 1, Side.LEFT, Point(0.5), [Thing(), [1]], 1
it.grid, it.table, it.names = [[0, 0], [0, 0]], {"a": Thing(), Side.LEFT: 1, (0, 1): 2}, {"a"}
it.queue, it.counts = collections.deque([1]), collections.defaultdict(int)
it.space, it.data = types.SimpleNamespace(x=1), bytearray(2)
"""
CHANGES = {
    "it": ["it.new = 1", "it._plain = 2", "it.grid[1][1] = 1", "Thing.speed = 2", "it.point.x = 1"],
    "bare": ["bare.new = 1", "bare = Thing()", "del bare"],
    "it.speed": ["it.speed = 2", "Thing.speed = 2", "vars(it)['speed'] = 2"],
    "Thing.speed": ["Thing.speed = 2"],
    "it.plain": ["it._plain = 2"],
    "it.double": ["Thing.speed = 2"],
    "it.side": ["it.side = Side.RIGHT", "del it.side"],
    "it.point": ["it.point.x += 1", "it.point = None"],
    "slotted": ["slotted.hp = 2", "slotted.later = 1"],
    "it.things": ["it.things[0] = Thing()", "it.things[1].append(2)", "it.things.reverse()"],
    "it.grid": ["it.grid[1][0] = 1", "it.grid[0][0] = Thing()", "it.grid.pop()"],
    "it.grid[1][0]": ["it.grid[1][0] = 1", "it.grid.clear()", "it.grid[1] = [2]"],
    "it.table": ["it.table['a'] = Thing()", "it.table['b'] = it.table.pop('a')"],
    "it.table[Side.LEFT]": ["it.table[Side.LEFT] = 2"],
    "it.table[0, 1]": ["del it.table[0, 1]"],
    "it.counts['a']": ["it.counts['a']"],
    "it.names": ["it.names ^= {'a', 'b'}"],
    "it.queue": ["it.queue.append(1)"],
    "it.space.x": ["it.space.x = 2"],
    "it.data": ["it.data[1] = 1"],
}


def path_in_a_new_world(text):
    world = {"__name__": __name__, "getframe": sys._getframe}
    exec(WORLD, world)
    return Path(text, eval("getframe()", world), {}), world


@pytest.mark.parametrize("text", CHANGES)
def test_it_sees_each_change(text):
    for change in CHANGES[text]:
        path, world = path_in_a_new_world(text)
        is_same, before = sameness_of(path), snapshot(path.walk()[-1])
        assert is_same()
        exec(change, world)
        assert snapshot(path.walk()[-1]) != before and not is_same(), change


def test_it_keeps_nothing_alive():
    path, world = path_in_a_new_world("it")
    is_same, weak = sameness_of(path), weakref.ref(world["it"].things[0])
    del world["it"]
    assert not weak() and not is_same()
