"""An hour's worth of ticks of a small pygame game, at full speed. It prints its memory as it goes, in MiB."""

import random
import time

import psutil
import pygame

TICKS = 60 * 60 * 60


class Spark(pygame.sprite.Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.born, self.life = time.perf_counter(), random.randrange(60)

    def update(self):
        self.life -= 1
        if self.life < 0:
            self.kill()


pygame.init()
screen, clock, sparks, held = (
    pygame.display.set_mode((64, 64)),
    pygame.time.Clock(),
    pygame.sprite.Group(),
    set(),
)
for number in range(1, TICKS + 1):
    held.update(event.type for event in pygame.event.get())
    if not pygame.key.get_pressed()[pygame.K_SPACE] and number % 4 == 0:
        Spark(sparks)
    sparks.update()
    pygame.mouse.get_pos()
    pygame.display.flip()
    clock.tick()
    if number in (TICKS // 10, TICKS):
        print("memory", psutil.Process().memory_info().rss / 2**20, flush=True)
