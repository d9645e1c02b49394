"""Everything that it shows tells which frame it came from. It crashes in frame 700."""

import pygame

from hitstop.game_agent import hud, log


class Player(pygame.sprite.Sprite):
    rect = pygame.Rect(0, 0, 10, 10)


def advance(frame):
    player.rect = pygame.Rect(frame, 0, 10, 10)  # @move
    hud("row", f"row {frame}.")
    log("frames").info("entry %d.", frame)
    if frame == 50:
        log("frames").error("a slip")
    screen.fill((frame % 15 * 17, 0, 255))
    return 1 / (700 - frame)  # @crash


pygame.display.init()
screen, player = pygame.display.set_mode((64, 32)), Player()
players = pygame.sprite.Group(player)
for frame in range(701):  # @loop
    advance(frame)  # @call
    pygame.display.flip()
