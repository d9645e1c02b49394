"""A game that would notice if the following of its drawing kept anything alive, or ran any of its code."""

import itertools
import weakref

import pygame
from pygame.draw import line

cache = weakref.WeakValueDictionary()


class Picture(pygame.Surface):
    def get_rect(self):
        raise SystemExit("asked")


class Shot:
    draw, put = pygame.draw.rect, pygame.Surface.blit

    def __init__(self, number):
        self.name, self.rect, self.image = str(number), pygame.Rect(10, 10, 20, 20), Picture((20, 20))
        self.sizes = itertools.count()


def label():
    assert not cache
    cache["label"] = made = pygame.Surface((8, 8))
    return made


def fail(shots):
    raise ValueError(shots[0].name)


def main():
    pygame.display.init()
    screen, shots, notes = pygame.display.set_mode((64, 64)), [Shot(-1)], list(range(9))
    kept = screen.blit
    for number in range(9):
        pygame.event.get()
        shots.clear()
        shots.append(Shot(number))  # most likely at the address of the last
        fill = screen.fill
        fill("black")  # @made
        line(screen, "red", (0, 60), (9, 60))
        screen.blit(shots[0].image, shots[0].rect)  # @shot
        screen.blit(label(), (40, 40))
        pygame.display.flip()
        assert next(shots[0].sizes) == 0
    fail([shots[0], notes])


main()
