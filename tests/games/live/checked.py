"""Writes that take a watch's checks, and writes that go past them."""

import functools
import marshal
import operator

import pygame

from hitstop.game_agent import tick


class Hero:
    def __init__(self):
        self.hp, self.mana, self.speed, self.gold = 10, 0, 0, 0
        self.rect, self.bag = pygame.Rect(0, 0, 8, 8), []


def hurt(victim):
    victim.hp -= 1  # @hurt
    victim.rect.x += 1  # @move


def unnoticed(function, first, second):
    """Built-ins are trusted to leave their arguments alone, and no name shows that this one is `map`."""
    each = hurt.__builtins__["map"]
    return next(each(function, [first], [second]))


def sly():
    add, tween = unnoticed(getattr, hero.bag, "append"), unnoticed(functools.partial, setattr, hero)
    add(1)
    print("between")  # @between
    tick()  # @tick
    add(2)  # @again
    tween("mana", 1)
    tick()  # @second_tick
    tween("mana", 2)  # @library_again
    functools.partial(setattr)(ally, "speed", 1)  # @named


hero, ally, keys = Hero(), Hero(), []
tick()
hurt(Hero())  # @ready
hurt(hero)
sly()  # @sly

import late  # noqa: E402

marshal.dumps(late.pay.__code__)
late.pay()
unnoticed(operator.iadd, keys, [1])
