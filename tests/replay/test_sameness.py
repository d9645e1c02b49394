"""The quick test behind `why` must say no after every change that a snapshot shows."""

import sys
import weakref

import pytest

from hitstop.game_agent.features.watch.paths import Path
from hitstop.game_agent.features.watch.sameness import Sameness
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
it.tiles = [[len(it.grid) / 3, 'a'], [], [Thing(), None]]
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
    "it.tiles": [
        *("it.tiles[2][0] = Thing()", "it.tiles[0][0] *= 2", "it.tiles[1].append(1)", "it.tiles.reverse()"),
        *("it.tiles[0] *= 1000", "it.tiles.clear()", "it.tiles[0][0] = 0; it.tiles[0][0] = len(it.grid) / 7"),
    ],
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


def sameness_of(path):
    return Sameness(path.walk()[-1]).along(path)


@pytest.mark.parametrize("tests_before", [1, 200])  # a list that lasts is compared by its memory
@pytest.mark.parametrize("text", CHANGES)
def test_it_sees_each_change(text, tests_before):
    for change in CHANGES[text]:
        path, world = path_in_a_new_world(text)
        is_same, before = sameness_of(path), snapshot(path.walk()[-1])
        assert all(is_same() for _ in range(tests_before))
        exec(change, world)
        assert snapshot(path.walk()[-1]) != before and not is_same(), change


def test_a_list_that_lasts_tells_an_item_of_another_type_from_an_equal_one():
    path, world = path_in_a_new_world("it.grid")
    is_same = sameness_of(path)
    assert all(is_same() for _ in range(200))
    exec("it.grid[1] = it.grid[1][:]", world)
    assert all(is_same() for _ in range(200))
    exec("it.grid[1][1] = False", world)
    assert not is_same()


def test_it_keeps_nothing_alive():
    path, world = path_in_a_new_world("it")
    is_same, weak = sameness_of(path), weakref.ref(world["it"].things[0])
    assert all(is_same() for _ in range(200))
    del world["it"]
    assert not weak() and not is_same()
