"""Calls, a generator and an exception in every tick, and then the ending that the first argument names."""

import itertools
import random
import sys

from hitstop.game_agent import tick


def waves():
    for amount in 1, 2:  # noqa: UP028
        yield amount  # @wave


def add(amount):
    global total
    calls.append(amount)  # @note
    total += amount + random.randrange(1000)  # @add


def play():
    for amount in waves():  # @waves
        add(amount)  # @each
    try:
        {}["key"]  # @miss
    except KeyError:
        return


def crash():
    try:
        raise ValueError(total)  # @raise
    finally:
        calls.clear()


ending, total, calls = sys.argv[1], 0, []
for frame in itertools.count() if ending == "endless" else range(200 if ending == "long" else 10):  # @loop
    play()  # @play
    print("frame", frame)  # @print
    tick()  # @tick
if ending == "crash":
    crash()  # @crash
