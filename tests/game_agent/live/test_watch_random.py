"""Generated games, against a trace function that compares each watched value at every line.

A case changes a value and changes it back within one tick. It has objects of its own, so that a watch which
has turned to a slower way hides no fault in another.
"""

import json
import os
import random
import subprocess
import sys
from collections import defaultdict

import pytest

# What is watched, and a statement that gives it the value N. U is the unit, and KIND its class.
SUBJECTS = [
    ("U.hp", "U.hp = N"),
    ("U.hp", "vars(U)['hp'] = N"),
    ("U.bag", "U.bag.append(1) if N else U.bag.clear()"),
    ("U.stats['xp']", "U.stats['xp'] = N"),
    ("U.rect.x", "U.rect.move_ip(N or -1, 0)"),
    ("U.group", "U.group.add(U.sprite) if N else U.sprite.kill()"),
    ("U.tally", "U.tally['new'] if N else U.tally.clear()"),
    ("U.tally['new']", "U.tally['new'] if N else U.tally.pop('new')"),
    ("U.armor", "U.body.armor = N"),
    ("U.load", "U.bag[:] = [1] * N"),
    ("U.height", "U.rect.y = N"),
    ("all KIND.hp", "U.hp = N"),
    ("all KIND.bag", "U.bag += [1] if N else []; U.bag *= N"),
    ("all KIND.rect", "U.rect.x = N"),
    ("all KIND.stats", "U.stats.update(xp=N)"),
]
# A library's write past the class, to an object that it is handed.
HANDED = ("all KIND.hp", "U.__dict__['hp'] = N")
LIBRARY = """\
import sys
nest = {}
def find(way):
    if type(way) is str: return getattr(sys.modules["__main__"], way)
    if type(way) is int: return nest["units"][way]
    if type(way) is list: return way[0]
    return getattr(way, "unit", way)
def act(number, way, value): ACTS[number](find(way), value)
def both(number, way):
    act(number, way, 1)
    yield
    act(number, way, 0)
    yield
class Actor:
    def __init__(self, number, way): self.number, self.way = number, way
    def perform(self, value): act(self.number, self.way, value)
    def __enter__(self): self.perform(1)
    def __exit__(self, *error): self.perform(0)
"""
HEAD = """\
import collections, functools, sys, types
import pygame
from hitstop.game_agent import tick
class Body: armor = 0
class Unit:
    def __init__(self):
        self.hp, self.bag, self.stats, self.body = 0, [], dict(xp=0), Body()
        self.rect, self.tally = pygame.Rect(0, 0, 4, 4), collections.defaultdict(int)
        self.group, self.sprite = pygame.sprite.Group(), pygame.sprite.Sprite()
    @property
    def armor(self): return self.body.armor + BONUS
    @property
    def load(self): return self.weigh()
    @property
    def height(self): return self.rect.bottom
    def weigh(self): return sum(self.bag)
BONUS, units = 2, {}
"""
WITH_LIBRARY = "sys.path.append('site-packages'); import toolkit; toolkit.nest['units'] = units"
# How a library comes by the unit: a line that leads up to it, and the argument that it gets.
WAYS = [
    ("pass", "U"),
    ("pass", "'U'"),
    ("units[CASE] = U", "CASE"),
    ("U_row = []; U_row.append(U)", "U_row"),
    ("U_box = types.SimpleNamespace(unit=U)", "U_box"),
]
# Lines that give it the value N, and lines that give it 1 and then 0. OWN is the subject's own statement.
ONCE = [
    "OWN",
    "other = U\nOWN_BY_OTHER",
    "toolkit.act(ACT, WAY, N)",
    "toolkit.Actor(\n    ACT, WAY).perform(N)",
    "toolkit.Actor(ACT, WAY).perform(N)",
    "call = functools.partial(toolkit.act, ACT, WAY)\ncall(N)",
    "[toolkit.act][0](ACT, WAY, N)",
    "if not toolkit.act(ACT, WAY, N):\n    pass",
    "sorted([N], key=toolkit.Actor(ACT, WAY).perform)",
]
TWICE = [
    "for _ in toolkit.both(ACT, WAY):\n    pass",
    "steps = toolkit.both(ACT, WAY)\nnext(steps)\nnext(steps)",
    "with toolkit.Actor(ACT, WAY):\n    pass",
]
# These turn every watch to a slower way, so they come last.
LAST = [
    "steps = map(toolkit.Actor(ACT, WAY).perform, (1, 0))\nnext(steps)\nnext(steps)",
    "import late\nlate.afresh(ACT, WAY, 1)\nlate.afresh(ACT, WAY, 0)",
]
ORACLE = """\
import json, sys
watched, last, where, changes = sys.argv[1:], {}, [None], []
names = vars(sys.modules["__main__"])
def read(text):
    return repr(eval(text.replace("y['new']", "y.get('new')"), names))
def trace(frame, event, argument):
    if frame.f_code.co_filename != "game.py":
        return None
    for text in last:
        if (now := read(text)) != last[text]:
            changes.append((text, where[0]))
            last[text] = now
    if event != "call":
        where[0] = ((event == "return" and frame.f_back) or frame).f_lineno
    return trace
sys.breakpointhook = lambda: last.update({text: read(text) for text in watched})
sys.settrace(trace)
exec(compile(open("game.py").read(), "game.py", "exec"), names)
print(json.dumps(changes))
"""


def indent(text):
    return "\n".join(f"    {line}" for line in text.split("\n"))


def library():
    statements = [each for _, each in (*SUBJECTS, HANDED)]
    functions = [f"def act{at}(U, N): {each}" for at, each in enumerate(statements)]
    return "\n".join(
        [LIBRARY, *functions, f"ACTS = [{', '.join(f'act{at}' for at in range(len(functions)))}]"]
    )


def case(chance, number, act, has_library, lines=None):
    """The watch, what the oracle reads, and the lines."""
    watch, own = [*SUBJECTS, HANDED][act]
    lead, way = chance.choice(WAYS)
    if not has_library:
        once = ONCE[:2]
    elif watch.startswith("all"):  # it does not follow a library that finds its own way
        lead, way = WAYS[0]
        once = ONCE[2:3] if act == len(SUBJECTS) else ONCE[:3]
    else:
        once = ONCE
        lines = lines or (chance.choice(TWICE) if chance.random() < 0.3 else None)
    if not lines:
        lines = "\n".join(
            chance.choice(once)
            .replace("OWN_BY_OTHER", own.replace("U", "other"))
            .replace("OWN", own)
            .replace("N", value)
            for value in "10"
        )
    lines = f"{lead}\n{lines}".replace("WAY", way).replace("ACT", str(act)).replace("CASE", str(number))
    read = watch.replace("all KIND", "U")
    return [it.replace("U", f"u{number}").replace("KIND", f"Kind{number}") for it in (watch, read, lines)]


def write_game(chance, has_library):
    acts = [*range(len(SUBJECTS) + has_library)] * 2 + chance.choices(range(11), k=8 * has_library)
    chance.shuffle(acts)
    cases = [case(chance, number, act, has_library) for number, act in enumerate(acts)]
    for lines in LAST * has_library:
        cases.append(case(chance, len(cases), chance.choice((2, 3, 4)), True, lines))
    top, main = [HEAD, WITH_LIBRARY * has_library], ["tick()", "breakpoint()"]
    for number, (_, _, lines) in enumerate(cases):
        top += [f"class Kind{number}(Unit): pass", f"u{number} = Kind{number}()"]
        match chance.choice(["function", "generator", "begun"]):
            case "function":
                top.append(f"def case{number}():\n{indent(lines)}")
                main.append(f"case{number}()")
            case "generator":
                top.append(f"def case{number}():\n    yield\n{indent(lines)}\n    yield")
                main.append(f"list(case{number}())")
            case "begun":
                main.append(lines)
        main += ["tick()"] * (chance.random() < 0.7 or number >= len(acts) - 1)
    return cases, "\n".join([*top, "def main():", *map(indent, main), "main()\n"])


@pytest.mark.parametrize("seed", range(int(os.environ.get("HITSTOP_WATCH_SEEDS", "1"))))
@pytest.mark.parametrize("has_library", [False, True])
def test_a_watch_stops_wherever_the_value_differs_between_two_statements(
    start_host, tmp_path, seed, has_library
):
    cases, text = write_game(random.Random(seed), has_library)
    (folder := tmp_path / "site-packages").mkdir()
    (folder / "toolkit.py").write_text(library())
    (folder / "late.py").write_text("import toolkit\ndef afresh(*given): toolkit.act(*given)\n")
    (tmp_path / "game.py").write_text(text)
    game = start_host("run", "game.py")
    game.go()
    assert not [watch for watch, _, _ in cases if game.result(f"watch {watch} log")["slow"]]
    assert game.go() == "exit"
    command = [sys.executable, "-c", ORACLE, *(read for _, read, _ in cases)]
    output = subprocess.check_output(command, cwd=tmp_path, env=game.env, text=True)
    lines = text.split("\n")

    def statement(line):
        return line - lines[line - 1].lstrip()[:1].isdigit()

    expected, seen = defaultdict(list), defaultdict(list)
    for read, line in json.loads(output.splitlines()[-1]):
        expected[read].append(statement(line))
    for log in game.logs():
        read = log.partition(": ")[0].replace("Kind", "u")
        # A class hears of the library's own line, which the trace passes over.
        lines_left = expected[read][len(seen[read]) :] if "toolkit.py" in log else []
        seen[read] += lines_left[:1] or [statement(int(log.rpartition(":")[2]))]
    assert [len(expected[read]) for _, read, _ in cases] == [2] * len(cases)
    assert [(own, seen[it], expected[it]) for _, it, own in cases if seen[it] != expected[it]] == []
    assert not [each for each in game.logs() if "some time before" in each]
