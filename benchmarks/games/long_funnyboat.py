"""Plays Debian's `funnyboat` in its endless mode, again and again, with random keys. It lies beside a copy.

usage: long_funnyboat.py record PACED_TICKS MARKED_TICK PART

As in long_aliens.py, the game's code is unchanged, and its waits are cut to nothing after PACED_TICKS.
The menus and the high scores are left out.
"""

import random
import sys

import game
import main
import pygame
from locals import FPS, NEXTFRAME, SCREEN_HEIGHT, SCREEN_WIDTH
from water import Water

KEYS = pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_SPACE
hands, held, clock = random.Random(1), dict.fromkeys(KEYS, False), pygame.time.Clock()
frames, game.MARK = 0, "early"


def wait_for_frame():
    global frames
    frames += 1
    if frames >= int(sys.argv[3]):
        game.MARK = "late"
    clock.tick(FPS if frames < int(sys.argv[2]) else 0)
    if hands.random() < 0.3:
        key = hands.choice(KEYS)
        held[key] = not held[key]
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN if held[key] else pygame.KEYUP, key=key))
    return pygame.event.Event(NEXTFRAME)


sys.modules["hitstop.game_agent.features.replay.checking.checks"].true_time = lambda: frames / FPS
pygame.event.wait = wait_for_frame
random.seed(1)
pygame.init()
screen = pygame.display.set_mode((SCREEN_WIDTH, SCREEN_HEIGHT), 0, 32)
main.init()
Water.global_water = Water()
while True:
    game.Game(screen, endless=True).run()
