"""No engine: plain objects, and `tick`."""

import time

from hitstop.game_agent import tick


class Thing:
    def __init__(self, x, y):
        self.rect = x, y, 50, 50


class Wall(Thing):
    pass


class Door(Wall):
    pass


class Player(Thing):
    name = "ada"


class World:
    def __init__(self):
        self.walls = [Wall(0, 450), Door(450, 450)]
        self.player = Player(100, 0)
        self.tiles = [[0] * 100 for _ in range(100)]


def think():
    end = clock() + 0.003
    while clock() < end:
        pass


def search():
    while trouble == "search": pass  # @search


def load():
    time.sleep(999)  # @load


def main():
    global trouble
    count = 0
    while True:
        count += 1  # @first
        think()
        if trouble:
            search() if trouble == "search" else load()
        time.sleep(0.001)
        trouble = trouble or next_trouble
        tick()


world = World()
clock, trouble, next_trouble = time.perf_counter, None, None
main()
