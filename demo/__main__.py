"""The game's loop: in a window if there can be one, and otherwise unseen, playing itself."""

import importlib.util
import os
import sys
import time

from hitstop.game_agent import configure, log, minimap, tick

from .actors import Bomb, Saucer, Shell, Tank
from .pilot import autopilot
from .terrain import Ground, House, Stamp
from .world import TICKS_A_SECOND, World

world = World()


def play_in_a_window() -> bool:
    """False if there is no screen."""
    has_desktop = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not has_desktop or not importlib.util.find_spec("pygame"):
        return False
    from .window import Window

    if not (window := Window.open()):
        return False
    while window.read_events(world):
        if world.is_over and not window.has_player:
            world.start()
        world.update(window.controls() if window.has_player else autopilot(world))
        window.draw(world)  # Hitstop counts pygame's frames by itself
    return True


def play_unseen() -> None:
    log("game").info("there is no window, so the game plays itself; follow it on the minimap")
    while not world.is_over:
        start = time.perf_counter()
        world.update(autopilot(world))
        time.sleep(max(start + 1 / TICKS_A_SECOND - time.perf_counter(), 0))
        tick()


configure(log="* debug off")
minimap(
    {
        Ground: "#7a5638",
        Stamp: "#3f9b4f",
        House: "#f0dcb4",
        Tank: "#58c8f0",
        Saucer: "#e864c8",
        Bomb: "#ff5040",
        Shell: "#ffe070",
    }
)
log("game").info("Crater runs from %s", os.path.dirname(__file__))
if not play_in_a_window():
    play_unseen()
