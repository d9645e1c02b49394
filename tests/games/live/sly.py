"""Values that change in ways which their class does not hear of, and classes with ideas of their own."""

import dataclasses
import threading

import pygame

from hitstop.game_agent import tick


class Stats:
    hp = 10


class Hero:
    def __init__(self):
        self.stats, self.mana, self.lock = Stats(), 5, threading.Lock()

    @property
    def hp(self):
        return self.stats.hp

    @property
    def gold(self):
        with self.lock:
            return 0

    @property
    def level(self):
        return self.mana

    @level.setter
    def level(self, level):
        self.mana = level
        raise ValueError("too high")


class Counting:
    writes = 0

    def __setattr__(self, name, value):
        Counting.writes += 1
        super().__setattr__(name, value)


class Mixed(Stats, Counting):
    pass


@dataclasses.dataclass(slots=True)
class Shot:
    range: int = 1

    def __eq__(self, other):
        raise AssertionError("the game compares no shots")


class Bag:
    def __init__(self):
        self.a = self.b = self.c = self.d = self.e = self.f = self.g = self.h = "a long row of words"
        self.items = []


thief = Hero()
thief.bag, thief.foes, foe = Bag(), pygame.sprite.Group(), pygame.sprite.Sprite()
foe.image, foe.rect = pygame.Surface((1, 1)), pygame.Rect(0, 0, 1, 1)
hero, mixed, shots = Hero(), Mixed(), [Shot(), Shot(), Shot()]
first, second, _ = shots
tick()  # @ready
hero.stats.hp = 9
tick()  # @tick
hero.stats.hp = 8  # @through
vars(hero)["mana"] = 4  # @through_dict
hero.name = "ada"  # @next_write
try:
    hero.level = 3  # @raises
except ValueError:
    pass
mixed.hp = 1  # @mixed
for shot in shots:
    shot.range = 2  # @shot
thief.bag.items.append("key")  # @bag
thief.foes.add(foe)  # @joins
thief.foes.draw(pygame.Surface((8, 8)))
foe.kill()  # @leaves
print(Counting.writes)
