"""With no host: what each way of showing a frame shows, and what is left of it afterwards."""

import json
import sys

import pygame
from pygame._sdl2 import video

shown = []


def spy(*arguments):
    shown.append([list(pygame.display.get_surface().get_at((10, 10))[:3]), *arguments])


pygame.display.flip = pygame.display.update = spy

from hitstop.game_agent import hud  # noqa: E402
from hitstop.game_agent.world.ticks import ticks  # noqa: E402

hud("row", "H", ticks=2, color="red")
if sys.argv[1] == "renderer":
    renderer = video.Renderer(video.Window(size=(200, 100)))
    for _ in range(3):
        renderer.draw_color = 1, 2, 3, 255
        renderer.clear()
        renderer.present()
        shown.append([list(renderer.to_surface().get_at((10, 10))[:3])])
    is_intact = tuple(renderer.draw_color) == (1, 2, 3, 255)
else:
    screen = pygame.display.set_mode((200, 100))
    screen.fill((1, 2, 3))
    screen.set_clip((50, 50, 10, 10))
    before = pygame.image.tobytes(screen, "RGB"), screen.get_clip()
    for _ in range(3):
        pygame.display.update(50, 50, 10, 10) if sys.argv[1] == "update" else pygame.display.flip()
    is_intact = (pygame.image.tobytes(screen, "RGB"), screen.get_clip()) == before
print(json.dumps([shown, is_intact, ticks.count, "enet" in sys.modules], default=list))
