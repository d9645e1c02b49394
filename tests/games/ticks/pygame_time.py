import sys
import time

import pygame

from hitstop.game_agent import attach, tick

pygame.init()
pygame.display.set_mode((64, 64))
clock = pygame.time.Clock()
attach()

hum = pygame.mixer.Sound(buffer=bytes(400_000))
playing, paused = hum.play(), hum.play()
paused.pause()
start, alarms, steps, once = pygame.time.get_ticks(), 0, [], []
pygame.time.set_timer(pygame.USEREVENT, 50)
pygame.time.set_timer(pygame.USEREVENT + 1, 1000, 1)
stamps, times = [], []  # true time before each step; game time before and after it
# The sound alone keeps to true time, and the timers' thread may be late.
while playing.get_busy() or len(steps) < 40 or not once or alarms < len(steps) * 20 // 50 - 3:
    stamps.append(time.clock_gettime(time.CLOCK_MONOTONIC))
    times.append(pygame.time.get_ticks())
    steps.append(clock.tick(50))
    times.append(pygame.time.get_ticks())
    alarms += len(pygame.event.get(pygame.USEREVENT))
    once += [pygame.time.get_ticks() - start for _ in pygame.event.get(pygame.USEREVENT + 1)]
    pygame.display.update((0, 0, 8, 8))
    pygame.display.update((8, 8, 8, 8))
    tick()
elapsed = pygame.time.get_ticks() - start
sys.exit()  # @end
