import collections
import pickle
import threading

import pygame

score = 0
stats = collections.defaultdict(int, deaths=0)


class Plain:
    def __init__(self):
        self.hp = 10
        self.rect = pygame.Rect(0, 0, 8, 8)
        self.inventory = []
        self.body = Slotted()

    def __del__(self):
        print("freed")


class Slotted:
    __slots__ = ("hp",)

    def __init__(self):
        self.hp = 10


class Guarded:
    _hp = 10

    @property
    def hp(self):
        return self._hp

    @hp.setter
    def hp(self, value):
        self._hp = max(value, 0)


def hurt(victim, damage):
    victim.hp -= damage  # @hurt


def poison(victim):
    setattr(victim, "h" + "p", 1)  # @poison


def bonus():
    return 5


def move(rect):
    rect.x += 1  # @move


def play(victims):
    global score
    for victim in victims:
        hurt(victim, 0)
        hurt(victim, 3)
        thread = threading.Thread(target=poison, args=[victim])
        thread.start()
        thread.join()
    move(plain.rect)
    plain.inventory.append("key")  # @append
    score = bonus()  # @score
    stats["deaths"] += 1  # @deaths
    stats["kills"] = 2  # @kills
    plain.body = Slotted()
    plain.body.hp = 4  # @body


plain, slotted, guarded = Plain(), Slotted(), Guarded()
before = pickle.dumps([slotted, guarded]), [dict(vars(kind)) for kind in (Plain, Guarded)]
print("ready")  # @ready
play([Slotted(), plain, slotted, guarded, Guarded()])
plain = None
print("end")  # @end
