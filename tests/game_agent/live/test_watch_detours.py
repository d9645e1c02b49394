"""A change that trusted code makes and undoes within a tick, by a route that no name shows."""

import ast

import pygame
import pytest

from hitstop.game_agent.features.watch.contents import signs_of_container
from hitstop.game_agent.features.watch.detours import find_detours, writers_with
from hitstop.game_agent.features.watch.statements import How

GAME = """\
import builtins, collections, sched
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
BY_STRING = "[*vars(builtins)['map'](getattr(list, {!r}), box, [0])]"
BY_A_CALLER = (
    "import itertools, operator; [*itertools.groupby(box, operator.methodcaller('append', 1))]",
    "[*map(lambda it: it.__getattribute__('pop')(), box)]",
)
IN_A_VARIABLE = "kind = list; later = map(getattr(kind, 'append'), box, [1]), map(getattr(kind, 'pop'), box)"
PAST = "hero = type('Hero', (), {})(); hero.hp = 0; later, key = object.__setattr__, '__setattr__'"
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
    "a map by a string": (
        "bag",
        "",
        "box.append(bag)",
        BY_STRING.format("append"),
        BY_STRING.format("__delitem__"),
    ),
    "a method by a string": ("bag", "", "box.append(bag)", *BY_A_CALLER),
    "a class in a variable": ("bag", IN_A_VARIABLE, "", "box.append(bag); [*later[0]]", "[*later[1]]"),
    "past the class": ("hero.hp", PAST, "", "later(hero, 'hp', 1)", "getattr(hero, key)('hp', 0)"),
    "stored globals": ("score", "", "later = globals()", "later[key] = 1", "later.update(score=0)"),
    "earlier globals": ("score", "later = globals()", "", "later.update(score=1)", "later[key] -= 1"),
}


def test_a_function_from_a_text_of_one_line_is_heard(start_host, tmp_path):
    before = "later = eval('lambda n: bag.append(n) if n else bag.pop()')"
    text = GAME.format(before=before, prepare="", change="later(1)", undo="later(0)")
    (tmp_path / "game.py").write_text(text)
    game = start_host("run", "game.py")
    game.go()
    game.do("watch bag log")
    assert game.go() == "exit"
    assert [each.rpartition(" at ")[2] for each in game.logs()] == ["<string>:1"] * 2


@pytest.mark.parametrize("route", ROUTES)
def test_both_changes_are_seen_on_their_lines(start_host, tmp_path, route):
    watched, before, prepare, change, undo = ROUTES[route]
    text = GAME.format(before=before, prepare=prepare, change=change, undo=undo)
    (tmp_path / "game.py").write_text(text)
    game = start_host("run", "game.py")
    game.go()
    game.do(f"watch {watched} log")
    assert game.go() == "exit"
    assert [each.rpartition(":")[2] for each in game.logs()] == ["9", "10"]


FETCHED = """\
import collections, pygame, types
from hitstop.game_agent import tick
bag, tally, rect, add, move = [], collections.Counter(), pygame.Rect(0, 0, 1, 1), "append", "move_ip"
state = types.SimpleNamespace(turn=0)
def play():
{0}
def main():
    tick()
    breakpoint()
    play()
    tick(), tick()
{0}
main()
"""
BY_THE_OBJECT = """\
    getattr(bag, add)(1)
    getattr(bag, "pop")()
    getattr(rect, move)(1, 0)
    rect.__getattribute__(move)(-1, 0)
    getattr(tally, "up" + "date")("a")
    getattr(tally, "cl" + "ear")()
    rect.__setattr__("x", 1)
    object.__setattr__(rect, "x", 0)
    vars(state)["turn"] = 1
    state.__dict__.update(turn=0)"""


def test_what_a_string_fetches_from_the_object_is_heard_by_its_checks(start_host, tmp_path):
    (tmp_path / "game.py").write_text(FETCHED.format(BY_THE_OBJECT))
    game = start_host("run", "game.py")
    game.go()
    assert not any(
        game.result(f"watch {each} log")["slow"] for each in ("bag", "rect.x", "tally", "state.turn")
    )
    assert game.go() == "exit"
    assert [int(each.rpartition(":")[2]) for each in game.logs()] == [*range(6, 16), *range(21, 31)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("map = load()\ndef draw(): show(map)", ""),
        ("def load():\n    global map\n    map = []\ndef draw(): show(map, filter.size)", ""),
        ("from levels import map\nshow(map)", ""),
        ("import operator, random\nsorted(foes, key=operator.attrgetter('x'))\nrandom.shuffle(foes)", ""),
        ("list.append(bag, 1)\nkinds = defaultdict(list)\ngetattr(bag, name), bag.append", ""),
        ("import pygame\ngetattr(pygame, name), hasattr(it, '__dict__'), vars(type(self))", ""),
        ("def draw(map): show(map)\ntools = [map]", "list Rect"),
        ("each = __builtins__['map']", "list Rect"),
        ("from itertools import starmap as each\neach(f, pairs)", "list Rect"),
        ("import functools as tools\nfold = tools.reduce", "list Rect"),
        ("import operator\ngetattr(operator, name)", "list Rect"),
        ("getattr(type(it), name)", "list Rect"),
        ("steps = accumulate(parts, list.append)", "list"),
        ("Rect.x.__set__(it, 1)", "list Rect"),
        ("list.__dict__[name]", "list"),
        ("import heapq\npush = heapq.heappush", "list"),
        ("import pygame\ngetattr(pygame.Rect, name)", "Rect"),
        ("from operator import methodcaller\nmethodcaller('move_ip', 1, 0)", "Rect"),
    ],
)
def test_a_detour_concerns_only_what_it_can_write(text, found):
    tree, concerned = ast.parse(text), []
    for value in ([], pygame.Rect(0, 0, 1, 1)):
        signs = signs_of_container(list) if value == [] else [(How.METHOD, "move_ip")]
        kinds = {sign: {0: type(value)} for sign in signs}
        if writers_with(kinds) & find_detours(tree).keys():
            concerned.append(type(value).__name__)
    assert " ".join(concerned) == found
