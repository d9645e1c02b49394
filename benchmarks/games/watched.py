"""The swarm for a watch: each bird also does one kind of write on every tick. It plays as turns.py does.

usage: watched.py PORT KIND [loop | library | physics | array]
"""

import socket
import sys
from collections import defaultdict
from importlib import import_module
from time import process_time

from pygame import Rect
from pygame.sprite import Group, Sprite
from swarm import BIRDS, Bird

from hitstop.game_agent import tick

MODE = "".join(sys.argv[3:])
TICKS_A_TURN = 1 if MODE == "array" else 30
score, flock = 0, Group()
library = import_module("psutil") if MODE == "library" else None
pymunk = import_module("pymunk") if MODE == "physics" else None
tiles = import_module("numpy").zeros(1600) if MODE == "array" else [0]


class Still(Bird):
    def __init__(self, number):
        super().__init__(number)
        self.age, self.rect, self.stats, self.trail = 0, Rect(0, 0, 8, 8), {"age": 0, "hits": 0}, [0]


class Aging(Still):
    def update(self, dt):
        self.age += dt
        super().update(dt)


class Moving(Still):
    def update(self, dt):
        self.rect.x += 1
        super().update(dt)


class Falling(Moving):
    """The first bird also runs the physics, and reads where each body is."""

    def __init__(self, number):
        super().__init__(number)
        if number == 0:
            self.space, self.bodies = pymunk.Space(), [pymunk.Body(1, 1) for _ in range(20)]
            self.space.gravity = 0, 9
            self.space.add(*self.bodies)
            self.update = self.lead

    def lead(self, dt):
        self.space.step(dt)
        self.places = [body.position for body in self.bodies]
        super().update(dt)


class Counting(Still):
    def update(self, dt):
        self.stats["age"] += dt
        super().update(dt)


class Trailing(Still):
    def update(self, dt):
        self.trail[0] += dt
        super().update(dt)


class Tallying(Still):
    def __init__(self, number):
        super().__init__(number)
        self.tally = defaultdict(int)

    def update(self, dt):
        self.tally["age"] += dt
        super().update(dt)


class Perching(Still):
    def __init__(self, number):
        super().__init__(number)
        self.sprite = Sprite(flock)


class Flocking(Perching):
    def update(self, dt):
        if self is birds[0]:
            self.sprite.kill()
            self.sprite.add(flock)
        super().update(dt)


class Scoring(Still):
    def update(self, dt):
        global score
        if self is birds[0]:
            score += 1
        super().update(dt)


def hurt(bird):
    global score
    bird.hp = bird.age = bird.rect.x = score = -1
    bird.stats["hits"] = bird.stats["age"] = bird.trail[0] = tiles[0] = -1
    getattr(bird, "tally", {})["hits"] = -1
    flock.empty()


def play(line):
    start = process_time()
    for word in line:
        if word == "hurt\n":
            hurt(birds[0])
        for _ in range(TICKS_A_TURN):
            for bird in birds:
                bird.update(1 / 60)
            tick()
        print(-start + (start := process_time()), file=line, flush=True)


def play_and_write(line):
    """A loop that can itself write what is watched, and has begun before any watch."""
    start = process_time()
    for word in line:
        if word == "hurt\n":
            birds[0].age = birds[0].rect.x = -1
        for _ in range(TICKS_A_TURN):
            for bird in birds:
                bird.update(1 / 60)
            tick()
        print(-start + (start := process_time()), file=line, flush=True)


birds = [globals()[sys.argv[2]](number) for number in range(BIRDS)]
tick()
with (
    socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection,
    connection.makefile("rw") as line,
):
    (play_and_write if MODE == "loop" else play)(line)
