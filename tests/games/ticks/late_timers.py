"""pygame's timers on clocks that this file moves. Their thread is as late as can be: it never runs."""

from types import SimpleNamespace

import pygame

from hitstop.game_agent.engines.pygame import timers
from hitstop.game_agent.engines.pygame.frames import Frames
from hitstop.game_agent.engines.pygame.window import Window
from hitstop.game_agent.engines.services import EngineServices

NAMES = dict(enumerate(["once", "thrice", "always"], pygame.USEREVENT))
ONCE, THRICE, ALWAYS = NAMES
time = SimpleNamespace(game=0.0, cpu=0.0)
timers.spawn, timers.process_time = lambda work: None, lambda: time.cpu
pygame.display.init()
frames = Frames(pygame, services := EngineServices())
seconds = SimpleNamespace(read_without_loan=lambda: time.game)
Window(pygame, services, frames, timers.Timers(pygame, services, seconds))


def show():
    print(time.game, *[NAMES[event.type] for event in pygame.event.get() if event.type in NAMES])


pygame.time.set_timer(pygame.event.Event(ONCE, name="bomb"), 1000, 1)
pygame.time.set_timer(THRICE, 750, loops=3)
pygame.time.set_timer(ALWAYS, 2000)
for seconds in (0.999, 1, 1, 5):
    time.game = time.cpu = seconds
    show()
time.game = time.cpu = 6
pygame.time.set_timer(ALWAYS, 0)  # too late for the firing that is due
time.game = time.cpu = 20
show()

pygame.time.set_timer(ALWAYS, 1000)
for time.game in (600, 601):  # it was suspended
    show()

for arguments in [("bomb", 5), (ONCE, "5"), (ONCE, 5, "1"), (ONCE, 1 << 40)]:
    try:
        pygame.time.set_timer(*arguments)
    except Exception as error:
        print(type(error).__name__)
