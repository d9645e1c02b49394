"""Times an engine's own example, with no frame cap. usage: real.py RESULT TICKS pygame|arcade

It writes the median frame time to RESULT, and only then sets the built-in name FIRE, which the
breakpoint's condition reads.
"""

import builtins
import random
import statistics
import sys
from pathlib import Path
from time import perf_counter

stamps = []


def time_frame():
    stamps.append(perf_counter())
    if len(stamps) == ticks:
        times = [after - before for before, after in zip(stamps, stamps[1:], strict=False)]  # noqa: RUF007
        Path(result).write_text(repr(statistics.median(times[len(times) // 4 :])))
        builtins.FIRE = True
    elif len(stamps) > ticks:
        sys.exit()


def play_pygame(end_frame):
    sys.argv[1:] = ["500"]  # sprites
    import pygame
    from pygame.examples import testsprite

    get_events = pygame.event.get  # once a frame
    pygame.event.get = lambda: end_frame() or get_events()
    testsprite.main()


def play_arcade(end_frame):
    import arcade
    from arcade.examples import sprite_collect_coins_move_bouncing as example

    example.COIN_COUNT = 500
    window = arcade.Window(320, 180, vsync=False, antialiasing=False)  # small, or it times the renderer
    view = example.GameView()
    view.setup()
    window.show_view(view)
    while True:
        window.dispatch_events()
        view.on_update(1 / 60)
        view.on_draw()
        window.flip()
        end_frame()


if __name__ == "__main__":
    result, ticks, engine = sys.argv[1], int(sys.argv[2]), sys.argv[3]
    builtins.FIRE = False
    random.seed(1)
    {"pygame": play_pygame, "arcade": play_arcade}[engine](time_frame)
