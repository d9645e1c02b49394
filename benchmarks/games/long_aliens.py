"""Plays pygame's `aliens` again and again, with random keys. It lies beside a copy of that game.

usage: long_aliens.py record PACED_TICKS MARKED_TICK PART | long_aliens.py time RESULT WARM_SECONDS SECONDS

In the PART `thread` it has an idle thread.
The game's code is unchanged, but its waits are cut to nothing after PACED_TICKS. The recorder spaces its
checks by real time, so it is given the time that the paced game would have taken, and makes as many.
"""

import random
import sys
import threading
from collections import defaultdict
from pathlib import Path
from time import perf_counter

import aliens
import pygame

RATE = 40
plain_clock, plain_keys, plain_wait = pygame.time.Clock, pygame.key.get_pressed, pygame.time.wait
hands, held = random.Random(1), defaultdict(bool)
frames, timed, aliens.MARK = 0, [], "early"


def get_pressed():
    plain_keys()
    if hands.random() < 0.3:
        key = hands.choice((pygame.K_LEFT, pygame.K_RIGHT, pygame.K_SPACE))
        held[key] = not held[key]
    return held


class Clock:
    def __init__(self):
        self.plain = plain_clock()

    def tick(self, rate):
        global frames
        frames += 1
        self.plain.tick(end_frame())


def end_recorded_frame():
    if frames >= int(sys.argv[3]):
        aliens.MARK = "late"
    return RATE if frames < int(sys.argv[2]) else 0


def end_timed_frame():
    now = perf_counter()
    if not timed and now > started + float(sys.argv[3]):
        timed[:] = now, frames
    elif timed and now > timed[0] + float(sys.argv[4]):
        Path(sys.argv[2]).write_text(repr((now - timed[0]) / (frames - timed[1])))
        sys.exit()
    return 0


end_frame = end_recorded_frame if sys.argv[1] == "record" else end_timed_frame
if sys.argv[1] == "record":
    sys.modules["hitstop.game_agent.features.replay.checking.checks"].true_time = lambda: frames / RATE
if sys.argv[-1] == "thread":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
pygame.Clock = pygame.time.Clock = Clock
pygame.key.get_pressed, pygame.time.wait = get_pressed, lambda _: plain_wait(0)
random.seed(1)
started = perf_counter()
while True:
    frames += 1  # it shows its background first
    aliens.main()
    pygame.mixer.music.stop()  # or the next load would wait for it to fade
