"""What the window games share: each notes what its engine tells it, in the same words."""

import os
import sys
import time

from hitstop.game_agent import hud, minimap


class Steps(list):
    def append(self, step):
        super().append(step)
        stamps.append(time.clock_gettime(time.CLOCK_MONOTONIC))  # true time


SIZE = 640, 480
GROUND = 0, 0, 200
WAYS = os.environ.get("WAYS", "").split()  # some engines read the arguments themselves
GRABS = "grab" in WAYS
events, steps, stamps, alarms = [], Steps(), [], []
journal = sys.modules[__name__]  # for a stop in this file
travel = 0
has_focus = holds_key = None  # as the game last read them


if GRABS:  # a step that takes longer gives the pointer back, and a busy machine would make one
    pacing = sys.modules["hitstop.game_agent.features.pacing.pacing"]
    pacing._LONGEST_STEP_SECONDS *= 600


def note(event):
    events.append(event)
    print(event, flush=True)


def moved(x, y):
    global travel
    travel += abs(x) + abs(y)


def show_overlays(colors, **options):
    if "overlays" in WAYS:
        minimap(colors, **options)
    if "overlays" in WAYS or "hud" in WAYS:
        hud("first", "HHH", ticks=-1, color="yellow")
        hud("second", "HHH", ticks=-1, indent=2, color="#ff00ff")
