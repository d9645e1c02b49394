"""Timers from before `attach()`. It notes at which game time each of their events comes."""

import pygame

from hitstop.game_agent import attach

OFTEN, ONCE, OWN = range(pygame.USEREVENT, pygame.USEREVENT + 3)
pygame.init()
pygame.display.set_mode((64, 64))
start, heard = pygame.time.get_ticks(), []
pygame.time.set_timer(OFTEN, 20)
pygame.time.set_timer(pygame.event.Event(ONCE, name="bomb"), 2000, 1)
attach()

READERS = (pygame.event.get, lambda: [pygame.event.poll()], lambda: [pygame.event.wait()])
turn = 0  # @stop
while not any(kind == ONCE for kind, *_ in heard):
    for event in READERS[(turn := turn + 1) % 3]():
        heard.append((event.type, pygame.time.get_ticks() - start, getattr(event, "name", "")))
pygame.event.post(pygame.event.Event(OWN))
has_own = bool(pygame.event.get(OWN))
often = [time for kind, time, _ in heard if kind == OFTEN]
print((often, [each[1:] for each in heard if each[0] == ONCE], has_own))
