"""Why a tick was slow, and what fills the memory."""

import json

import pytest

from support.replay import write_game

SLOW = """
import gc, time
from hitstop.game_agent import tick
gc.disable()
naps = [0.25]
def in_collection(phase, details):
    if phase == "start" and naps: time.sleep(naps.pop())
def burn(count):
    return sum(7**20_000 % each for each in range(1, count))
def plan():
    burn(200)
    sorted(range(200_000))
def innocent():
    gc.callbacks.append(in_collection)
    gc.enable()
    kept = [[] for _ in range(5000)]
    gc.disable()
def update(number):
    burn(2)
    if number == 5: plan()
    if number == 7: time.sleep(1)
    if number == 9: innocent()
for number in range(12):
    update(number)
    tick()
"""


def test_a_flame_graph_names_what_ran_the_collector_and_a_hitch_that_does_not_repeat(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, SLOW))
    game.go("tick 11")
    flame = game.result("flame 5")
    calls = [(each["depth"], each["function"]) for each in flame["blocks"]]
    from_plan = calls[calls.index((2, "plan")) :]  # the short `burn` before it may be too small to show
    assert calls[:2] == [(0, "<module>"), (1, "update")]
    assert from_plan[1] == (3, "burn") and (3, "sorted") in from_plan
    assert "\n[<module> " in flame["value"] and "burn.<locals>.<genexpr> at game.py:9" in flame["value"]

    slept = game.result("flame 7")
    assert not slept["repeats"] and "does not repeat in the replay" in slept["value"]
    collected = game.result("flame 9")
    assert collected["collecting"] >= 0.25 and "[garbage collection " in collected["value"]
    assert game.result("flame 0")["blocks"][0]["function"] == "<module>"
    assert "whole ticks" in game.error("flame 11")

    game.do("rewind save trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    spans = {each["name"]: (each["ts"], each["ts"] + each["dur"]) for each in events if each["ph"] == "X"}
    for inner, outer in (("plan", "tick 5"), ("sorted", "plan"), ("garbage collection", "tick 9")):
        assert spans[outer][0] <= spans[inner][0] <= spans[inner][1] <= spans[outer][1]
    assert (game.value("number"), game.go()) == ("10", "exit")


# Its clock is the length of a list. The game adds 3 to that in a tick, and the work at the tick's end 100.
COUNTED = """
from functools import partial
from hitstop.game_agent import tick
from hitstop.game_agent.features.profiling import flame
from hitstop.game_agent.world.ticks import ticks
spent = []
flame.effort = spent.__len__
ticks.ended.add(partial(spent.extend, range(100)))
def update():
    spent[:0] = range(2)
for _ in range(3):
    update()
    spent[:0] = range(1)
    tick()
"""


def test_our_own_work_is_in_no_block_of_a_flame_graph(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, COUNTED))
    game.go()
    flame = game.result("flame 1")
    assert [(each["function"], each["seconds"]) for each in flame["blocks"]] == [
        ("<module>", 3),
        ("update", 2),
    ]
    assert flame["replayed"] == 3


# Its clock counts the events, so that each call takes long enough to get a block.
PUMPING = """
import itertools, pygame
from hitstop.game_agent.features.profiling import flame
flame.effort, flame._LEAST_SHARE = itertools.count().__next__, 0
pygame.display.set_mode((8, 8))
for _ in range(3):
    pygame.event.get()
    pygame.display.flip()
"""


def test_a_flame_graph_has_only_the_games_calls_of_its_engine(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, PUMPING))
    game.go()
    called = {each["function"] for each in game.result("flame 1")["blocks"]}
    assert "pygame.display.flip" in called and "pygame.event.get_blocked" not in called


@pytest.mark.parametrize("options", [[], ["--no-record"]])
def test_break_slow_blames_the_collector(start_host, tmp_path, options):
    """The collection never ends, so a slow machine can only add stops before it."""
    text = SLOW.replace("0.25", "999").replace("gc.enable()", "gc.collect()")
    game = start_host("run", *options, write_game(tmp_path, text))
    game.go("tick 8")
    game.do("break slow 2s")
    while game.go() != "game.py:7":
        assert "Garbage collection" not in game.stop["message"]
    assert "Garbage collection took" in game.stop["message"]


GROWING = """
import weakref
from hitstop.game_agent import tick
class Bullet:
    __slots__ = ("__weakref__",)
class Level:
    listeners = []
    def __init__(self):
        self.bullets, self.steady = {"old": []}, [[] for _ in range(500)]
    def hear(self): pass
def main():
    level = Level()
    Level.listeners.append(level.hear)
    for number in range(100):
        level.bullets["old"] += [Bullet(), Bullet()]
        passing = [[] for _ in range(number % 7)]
        first, weak = level.bullets["old"][0], weakref.ref(level)
        tick()
def load(part):
    raise OSError
try: load(Level())
except OSError as error: __errors = [error]
main()
"""


@pytest.mark.wine_lacks("numpy aborts on import")
def test_memory_tells_what_grows_and_what_holds_it(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, GROWING))
    game.go("tick 2")
    assert "it takes 4 ticks" in game.error("memory")
    game.go("tick 38")
    growth = game.result("memory")
    assert growth["types"] == [{"name": "Bullet", "first": 20, "last": 80}]
    assert growth["collections"] == [{"name": "level.bullets['old'], in main", "first": 20, "last": 80}]
    assert game.result("memory first")["holders"] == ["first, in main", "level.bullets['old'][0], in main"]
    assert game.result("memory level")["holders"] == ["level, in main", "Level.listeners[0].__self__"]
    assert game.do("memory Bullet()").startswith("no variable leads to Bullet()\nnative code may still hold")
    assert "NameError" in game.error("memory nothing")
    game.do("!import numpy; Bullet.grid = numpy.full((2, 2), None); Bullet.grid[1, 1] = Bullet()")
    assert game.result("memory Bullet.grid[1, 1]")["holders"] == ["Bullet.grid.flat[3]"]
    ways = game.result("memory __errors[0].__traceback__.tb_next.tb_frame.f_locals['part']")["holders"]
    assert ways[0].startswith("__errors[0]") and ways[0].endswith("{a variable of load}")
    assert game.go() == "exit"
