"""A change that trusted code makes and undoes within a tick, by a route that no name shows."""

import ast

import pytest

from hitstop.game_agent.features.watch.detours import find_detour

GAME = """\
import collections, sched
from hitstop.game_agent import tick
bag, stats, score, box, key = [], dict(xp=0), 0, [], "score"
{before}
def prepare():
    global later
    {prepare}
def play():
    {change}
    {undo}
tick()
breakpoint()
for step in prepare, tick, tick, play, tick:
    step()
"""
LAZY = "later = map(list.append, box, [1]), map(list.pop, box)"
PLAN = (
    "later.enter(0, 0, list.append, box); later.run()",
    "del box[1]; later.enter(0, 0, list.pop, box); later.run()",
)
CHAIN = "later = collections.ChainMap(); later.maps.insert(0, stats)"
WRAPPER = "later = collections.UserList(); later.data = bag"
SETTER = "hero = type('Hero', (), {})(); hero.hp = 0; later = map(setattr, box, ['hp'] * 2, [1, 0])"
# What is watched; what runs before the watch, and two ticks before the change; the change, and its undoing.
ROUTES = {
    "another name": ("bag", "each = map", "", "[*each(list.append, [bag], [1])]", "[*each(list.pop, [bag])]"),
    "a stored map": ("bag", "", LAZY, "box.append(bag); next(later[0])", "[*later[1]]"),
    "an earlier map": ("bag", LAZY, "", "box.append(bag); [*later[0]]", "[*later[1]]"),
    "a scheduler": ("bag", "later = sched.scheduler()", "box.extend([bag, 1])", *PLAN),
    "a chain of dicts": ("stats", "", CHAIN, "later['xp'] = 1", "later['xp'] = 0"),
    "a wrapper": ("bag", "", WRAPPER, "later.append(1)", "later.pop()"),
    "an earlier setter": (
        "hero.hp",
        SETTER,
        "",
        "box.append(hero); next(later)",
        "box.append(hero); next(later)",
    ),
    "stored globals": ("score", "", "later = globals()", "later[key] = 1", "later.update(score=0)"),
    "earlier globals": ("score", "later = globals()", "", "later.update(score=1)", "later[key] -= 1"),
}


@pytest.mark.parametrize("route", ROUTES)
def test_both_changes_are_seen_on_their_lines(start_host, tmp_path, route):
    watched, before, prepare, change, undo = ROUTES[route]
    text = GAME.format(before=before, prepare=prepare, change=change, undo=undo)
    (tmp_path / "game.py").write_text(text if "sched." in before else text.replace(", sched", ""))
    game = start_host("run", "game.py")
    game.go()
    game.do(f"watch {watched} log")
    assert game.go() == "exit"
    assert [each.rpartition(":")[2] for each in game.logs()] == ["9", "10"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("map = load()\ndef draw(): show(map)", None),
        ("from levels import map\nshow(map)", None),
        ("def clamp(x, min, max): return limit(x, min, key=max)", None),
        ("best = max if white else min", None),
        ("best = max\nbest(moves, key=play)", (1, "max")),
        ("def draw(map): show(map)\ntools = [map]", (2, "map")),
        ("each = __builtins__['map']", (1, "__builtins__")),
        ("steps = accumulate(parts, list.append)", (1, "list.append")),
        ("size = map(list.__len__, bags)\nlist.append(bag, 1)", None),
        ("from itertools import starmap as each", (1, "starmap")),
        ("import functools as tools\nfold = tools.reduce", (2, "reduce")),
    ],
)
def test_a_games_own_map_is_no_detour(text, found):
    assert find_detour(ast.parse(text), set()) == found
