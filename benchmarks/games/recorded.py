"""Plays one kind of game with no frame cap. usage: recorded.py RESULT SECONDS KIND

After a second to warm up, it writes the mean time of a frame over SECONDS to RESULT. The mean, because
checks and the writing of the file fall on only some frames.
"""

import importlib
import queue
import random
import sys
import threading
from pathlib import Path
from time import perf_counter

import real
from swarm import BIRDS, Bird

from hitstop.game_agent import tick

result, seconds, kind = sys.argv[1], float(sys.argv[2]), sys.argv[3]
TIMED_BIRDS = {"swarm": 0, "swarm, clocks": 100, "swarm, all clocks": BIRDS}
LOCKS, JOBS = 200, 20  # in a tick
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


def play_with_a_worker():
    birds = [Bird(number) for number in range(BIRDS)]
    lock, jobs, results = threading.Lock(), queue.Queue(), queue.Queue()

    def work():
        while bird := jobs.get():
            with lock:
                bird.seen_at = frames
            results.put(bird)

    worker = threading.Thread(target=work)
    worker.start()
    try:
        while True:
            for bird in birds[:LOCKS]:
                with lock:
                    bird.update(1 / 60)
            for bird in birds[LOCKS:]:
                bird.update(1 / 60)
            for bird in birds[:JOBS]:
                jobs.put(bird)
            for _ in range(JOBS):
                results.get()
            tick()
            end_frame()
    finally:
        jobs.put(None)
        worker.join()


random.seed(1)
if kind in TIMED_BIRDS:
    play_swarm(TIMED_BIRDS[kind])
elif kind == "swarm, locks":
    play_with_a_worker()
elif kind == "arcade":
    real.play_arcade(end_frame)
else:
    if kind == "pygame, sets":
        importlib.import_module("with_a_set")
    real.play_pygame(end_frame)
