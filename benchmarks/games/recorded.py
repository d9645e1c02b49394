"""Plays one kind of game with no frame cap. usage: recorded.py RESULT SECONDS KIND

After a second to warm up, it writes the mean time of a frame over SECONDS to RESULT. The mean, because
checks and the writing of the file fall on only some frames.
"""

import importlib
import random
import sys
from pathlib import Path
from time import perf_counter

import real
from swarm import BIRDS, Bird

from hitstop.game_agent import tick

result, seconds, kind = sys.argv[1], float(sys.argv[2]), sys.argv[3]
first = began = None
frames = 0


def end_frame():
    global first, began, frames
    now = perf_counter()
    first = first or now
    if began:
        frames += 1
        if now - began > seconds:
            Path(result).write_text(repr((now - began) / frames))
            sys.exit()
    elif now - first > 1:
        began = now


def play_swarm(timed_birds):
    birds = [Bird(number) for number in range(BIRDS)]
    while True:
        for bird in birds:
            bird.update(1 / 60)
        for bird in birds[:timed_birds]:
            bird.seen_at = perf_counter()
        tick()
        end_frame()


random.seed(1)
if kind.startswith("swarm"):
    play_swarm(100 if kind == "swarm, clocks" else 0)
elif kind == "arcade":
    real.play_arcade(end_frame)
else:
    if kind == "pygame, sets":
        importlib.import_module("with_a_set")
    real.play_pygame(end_frame)
