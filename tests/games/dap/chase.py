import itertools
import os
import sys

import pygame

TAUNT = "<b id=taunt>$(bug) [run](command:workbench.action.openSettings)</b>"


class Hero(pygame.sprite.Sprite):
    def __init__(self, group):
        super().__init__(group)
        self.hp = 10
        self.image = pygame.Surface((8, 6))
        self.image.fill("red")
        self.rect = self.image.get_rect()


def greet():  # @greet
    return "hello"


def play(screen, clock):
    heroes = pygame.sprite.Group()
    hero = Hero(heroes)
    sprite, hp = hero.image, 10
    type(TAUNT, (Hero,), {})(heroes).rect.y = 40
    for tick in itertools.count():
        if tick == 20:
            hp -= 3  # @hurt
        if tick == 40:
            mood = greet()  # @before
            print(mood, "at forty")  # @stop
        hero.rect.x = tick % 100
        screen.fill("blue")
        heroes.draw(screen)
        pygame.display.flip()
        clock.tick(60)


print("in", os.path.basename(sys.prefix), "with", os.environ.get("LEVEL"), sys.argv[1:])
play(pygame.display.set_mode((120, 60)), pygame.time.Clock())
