"""A pygame game that meets the limit that `deed` names."""

import os

import pygame
from pygame._sdl2 import video

from hitstop.game_agent import hud, minimap


class Dot:
    rect = 1, 1, 1, 1


def pieces():
    pygame.display.update(0, 0, 5, 5)


def second_window():
    global other
    other = other or [pygame.Window(), pygame.Window()]
    for window in other:
        window.get_surface()
        window.flip()


def scaled():
    global renderer
    hud("row", "H")
    renderer = renderer or video.Renderer(pygame.Window())
    renderer.scale = 2, 2
    renderer.present()


def accent():
    hud("row", "Zoë")


def crowd():
    global dots
    dots = [Dot() for _ in range(10_001)]
    minimap({Dot: "red"})


def blocked():
    os.read(print("blocked", flush=True) or os.pipe()[0], 1)  # one statement, or a pause could come between


deed = other = renderer = None
pygame.init()
screen = pygame.display.set_mode((200, 100))
while True:
    pygame.event.get()
    if deed:
        deed()
    pygame.display.flip()
