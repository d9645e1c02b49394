"""Writes that take a watch's checks, and writes that go past them."""

import marshal
import statistics

import pygame

from hitstop.game_agent import tick

TRUSTED = """\
import functools
put = functools.partial(setattr)
tools = {"getattr": getattr, "extend": list.extend, "tween": lambda it, _: functools.partial(setattr, it)}
def apply(name, first, second): return tools[name](first, second)
"""
exec(compile(TRUSTED, statistics.__file__, "exec"), vars(statistics))


class Hero:
    def __init__(self):
        self.hp, self.mana, self.speed, self.gold = 10, 0, 0, 0
        self.rect, self.bag = pygame.Rect(0, 0, 8, 8), []


def hurt(victim):
    victim.hp -= 1  # @hurt
    victim.rect.x += 1  # @move


def unnoticed(function, first, second):
    """It passes for the standard library, which is trusted to leave its arguments alone."""
    return statistics.apply(function, first, second)


def sly():
    add, tween = unnoticed("getattr", hero.bag, "append"), unnoticed("tween", hero, None)
    add(1)
    print("between")  # @between
    tick()  # @tick
    add(2)  # @again
    tween("mana", 1)
    tick()  # @second_tick
    tween("mana", 2)  # @library_again
    statistics.put(ally, "speed", 1)  # @named


hero, ally, keys = Hero(), Hero(), []
tick()
hurt(Hero())  # @ready
hurt(hero)
sly()  # @sly

import late  # noqa: E402

marshal.dumps(late.pay.__code__)
late.pay()
unnoticed("extend", keys, [1])
