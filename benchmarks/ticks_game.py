"""The game that benchmarks/ticks.py measures: 2,000 sprites, and ticks that do next to nothing."""

import random
import sys
import time

import pygame

TICKS_IN_A_BURST = 300  # fewer than are kept, so that every one is sent


class Crate(pygame.sprite.Sprite):
    def __init__(self) -> None:
        super().__init__()
        self.rect = pygame.Rect(random.randrange(4000), random.randrange(2000), 32, 32)


class Barrel(Crate):
    pass


pygame.init()
pygame.display.set_mode((1280, 720))
clock = pygame.time.Clock()
random.seed(1)
props = pygame.sprite.Group(kind() for kind in (Crate, Barrel) * 1000)
mover = props.sprites()[0]
costs: list[float] = []  # CPU seconds a tick, of all threads
while len(costs) < int(sys.argv[1]):
    started = time.process_time()
    for step in range(TICKS_IN_A_BURST):
        mover.rect.x = step  # or the minimap would not be sent again
        pygame.event.get()
        pygame.display.flip()
        clock.tick()
    time.sleep(0.11)
    costs.append((time.process_time() - started) / TICKS_IN_A_BURST)
print(costs)
