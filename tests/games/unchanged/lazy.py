import functools

import cloudpickle
import dill


class Map:
    side = 2
    _route = None

    @functools.cached_property
    def tiles(self):
        return self.side**2

    @property
    def route(self):
        if self._route is None:
            self._route = self.side
        return self._route

    @property
    def half(self):
        return self.tiles // 2

    @property
    @functools.cache  # noqa: B019
    def rim(self):
        return self.side * 4


class Enemy:
    hp = 5


world = Map()
world.boss, world.spot, world.rooms = Enemy(), (1, 1), [[[[[0]]]]]
world.side = 3  # @ready
print(world.tiles, world.route, world.rim)  # @read
world.boss = None
world.boss = Enemy()
world.boss.hp = 1  # @hurt
world.spot = 0, 1
world.spot = 2, 1  # @right
saves = [library.dumps(world.boss) for library in (cloudpickle, dill)]
print([b"hitstop" in save for save in saves], [dill.loads(save).hp for save in saves])
