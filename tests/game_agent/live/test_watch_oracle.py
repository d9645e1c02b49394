"""Random writes, each undone within its tick, against a plain trace function that compares at every line."""

import os
import random
import subprocess
import sys

import pytest

LIBRARY = """\
import itertools, sys
def put(target, name, value): setattr(target, name, value)
def hurt(target, value): target.hp = value
def hurt_all(targets, value):
    for target in targets: target.hp = value
def push(items, item): items.append(item)
def drop(items): items.pop()
def file(table, key, value): table[key] = value
def shift(sprite, value): sprite.rect.x = value
class Handle:
    def __init__(self, target): self.target = target
    def set(self, name, value): setattr(self.target, name, value)
    def push(self, item): self.target.append(item)
    def drop(self): self.target.pop()
class Spy:
    def __init__(self, *texts):
        self.texts, self.names = itertools.cycle(texts), sys._getframe(1).f_globals
    def step(self, *arguments): exec(next(self.texts), self.names)
    next, __setitem__, __neg__ = property(step), step, step
    def around(self, callback): self.step(), callback(), self.step()
    def fail(self): raise ValueError(self.step())
"""
HEAD = """\
import functools, heapq, operator, sys, types
from heapq import heappop as take, heappush as give
import pygame, toolkit
from hitstop.game_agent import tick
from hitstop.game_agent.features.watch.arrangement import Arrangement
from hitstop.game_agent.world.ticks import ticks
Arrangement.is_cover_due = property(lambda self: ticks.count in COVERS)  # and not by the clock
class Mine(toolkit.Handle): pass
class Unit:
    def __init__(self):
        self.hp, self.bag, self.stats = 0, [], dict(xp=0)
        self.rect, self.pos = pygame.Rect(0, 0, 4, 4), pygame.Vector2()
class Foe:
    def __init__(self): self.hp = 0
def relay(function, *arguments): function(*arguments)
def rest(): pass
def fail(spy):
    try: spy.fail()
    except ValueError: pass
def grow(items): items += [1]
tools, kept, shelf, foes = [toolkit], types.SimpleNamespace(), {}, [Foe(), Foe()]
"""
# What is watched; what comes before the watch; and lines that change it and change it back. U is the unit.
CASES = [
    ("U.hp", "", "U.hp = 1; U.hp = 0"),
    ("U.hp", "", "toolkit.put(U, 'h' + 'p', 1); toolkit.put(U, 'h' + 'p', 0)"),
    ("U.hp", "", "tools[0].hurt(U, 1); tools[0].hurt(U, 0)"),
    ("U.hp", "U_all = [U]", "toolkit.hurt_all(U_all, 1); toolkit.hurt_all(U_all, 0)"),
    ("U.hp", "U_by = toolkit.Handle(U)", "U_by.set('hp', 1); U_by.set('hp', 0)"),
    ("U.hp", "", "vars(U)['hp'] = 1; U.__dict__.update({'hp': 0})"),
    ("U.hp", "", "object.__setattr__(U, 'hp', 1); object.__setattr__(U, 'h' + 'p', 0)"),
    ("U.hp", "", "own = vars(U); own['hp'] = 1; own['hp'] = 0; del own"),
    ("U.hp", "U_own = vars(U)", "U_own['hp'] = 1; U_own['hp'] = 0"),
    ("U.bag", "", "heapq.heappush(U.bag, 1); heapq.heappop(U.bag)"),
    ("U.bag", "", "give(U.bag, 1); take(U.bag)"),
    ("U.bag", "", "relay(toolkit.push, U.bag, 1); relay(toolkit.drop, U.bag)"),
    ("U.bag", "", "list.append(U.bag, 1); operator.delitem(U.bag, 0)"),
    ("U.bag", "", "add, pop = U.bag.append, U.bag.pop; add(1); pop(); del add, pop"),
    ("U.bag", "", "getattr(U.bag, 'append')(1); getattr(U.bag, 'p' + 'op')()"),
    ("U.bag", "U_add, U_pop = U.bag.append, U.bag.pop", "U_add(1); U_pop()"),
    ("U.bag", "U_by = toolkit.Handle(U.bag)", "U_by.push(1); U_by.drop()"),
    ("U.bag", "", "by = toolkit.Handle(U.bag); tick(); by.push(1); by.drop(); del by"),
    ("U.bag", "", "Mine(U.bag).push(1); Mine(U.bag).drop()"),
    ("U.bag", "", "other = U.bag; grow(other); other *= 0"),
    ("U.bag", "", "kept.items = U.bag; kept.items += [1]; kept.items *= 0"),
    ("U.bag", "", "shelf['a'] = U.bag; shelf['a'] += [1]; shelf['ab'[0]] *= 0"),
    ("U.stats['xp']", "", "toolkit.file(U.stats, 'xp', 1); other = U.stats; other |= {'xp': 0}"),
    ("U.rect.x", "", "toolkit.shift(U, 1); toolkit.shift(U, 0)"),
    ("U.pos.x", "", "other = U.pos; other += 1, 0; other -= 1, 0"),
]
# With these, each line is looked at.
DETOURS = [
    ("U.bag", "kept.more, kept.less = give, take", "kept.more(U.bag, 1); kept.less(U.bag)"),
    ("U.rect.x", "", "move = functools.partial(pygame.Rect.move_ip, U.rect); move(1, 0); move(-1, 0)"),
]
BY_ITS_OWN_WAY = [
    (watch, f"U_by = toolkit.Spy({change!r}, {undo!r})", body)
    for watch, change, undo in [
        ("U.hp", "vars(U)['hp'] = 1", "vars(U)['hp'] = 0"),
        ("U.bag", "U.bag.append(1)", "U.bag.pop()"),
    ]
    for body in ("U_by.around(rest)", "U_by.next; U_by.next", "U_by[0] = 1; -U_by", "fail(U_by); U_by.next")
]
OF_A_CLASS = [
    "vars(foes[0])['hp'] = 1; foes[0].__dict__['hp'] = 0",
    "foe = foes[1]; object.__setattr__(foe, 'hp', 2); foe.__dict__.update({'hp': 0})",
    "own = foes[0].__dict__; own['hp'] = 3; foes[0].hp = 4; own['hp'] = 0; del own",
]
ORACLE = """\
import sys, traceback
watched, last, where = sys.argv[1:], {}, [None]
names = {"__name__": "__main__"}
def trace(frame, event, argument):
    if frame.f_code.co_filename != "game.py":
        return None
    for text in last:
        if (now := repr(eval(text, names))) != last[text]:
            print(f"{text}: {last[text]} → {now} {where[0]}")
            last[text] = now
    if event == "return":
        callers = (it for it, _ in traceback.walk_stack(frame.f_back) if it.f_code.co_filename == "game.py")
        frame = next(callers, frame)
    if event != "call":
        where[0] = frame.f_lineno
    return trace
sys.breakpointhook = lambda: last.update({text: repr(eval(text, names)) for text in watched})
sys.settrace(trace)
exec(compile(open("game.py").read(), "game.py", "exec"), names)
"""


def write_game(chance, cases):
    """Each case stands in a function, which takes checks, and in the call that has begun, in either order."""
    watches, setup, bodies = [], [], list(OF_A_CLASS)
    for number, case in enumerate(cases):
        watch, before, body = (each.replace("U", f"u{number}") for each in case)
        watches.append(watch)
        setup += [f"u{number} = Unit()", before]
        bodies.append(body)
    lines, steps = [f"COVERS = {chance.sample(range(2, 30), 4)}", HEAD, *setup], []
    for number, body in enumerate(bodies):
        lines += [f"def case{number}():", *(f"    {each}" for each in body.split("; "))]
        steps += [[f"case{number}()"], *([body.split("; ")] if chance.random() < 0.4 else [])]
    chance.shuffle(steps)
    main = [line for step in steps for line in step + ["tick()"] * (chance.random() < 0.7)]
    lines += [
        "def main():",
        *(f"    {each}" for each in ("tick()", "breakpoint()", *main, "tick()")),
        "main()",
    ]
    return watches, "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("HITSTOP_WATCH_SEEDS", "1"))))
@pytest.mark.parametrize("has_detours", [False, True])
def test_each_change_that_stands_at_a_lines_end_is_seen_there(start_host, tmp_path, seed, has_detours):
    cases = CASES[::3] + DETOURS if has_detours else CASES + BY_ITS_OWN_WAY
    watches, text = write_game(random.Random(seed), cases)
    (library := tmp_path / "site-packages").mkdir()
    (library / "toolkit.py").write_text(LIBRARY)
    (tmp_path / "game.py").write_text(f"import sys; sys.path.append('site-packages')\n{text}")
    game = start_host("run", "game.py")
    game.go()
    slow = [game.result(f"watch {each} log")["slow"] for each in (*watches, "all Foe.hp")]
    assert has_detours or not any(slow[len(CASES) :])
    assert game.go() == "exit"
    command = [sys.executable, "-X", "utf8", "-c", ORACLE, *watches, "foes[0].hp", "foes[1].hp"]
    output = subprocess.check_output(command, cwd=tmp_path, env=game.env, encoding="utf-8")
    expected = [each.replace("foes[0]", "Foe").replace("foes[1]", "Foe") for each in output.splitlines()]
    seen = [f"{it.split(' in ')[0].split(' on ')[0]} {it.rpartition(':')[2]}" for it in game.logs()]
    assert len(expected) >= 2 * (len(cases) + len(OF_A_CLASS))
    expected = [each for each in expected if "→" in each]
    for at, log in enumerate(game.logs()[: len(expected)]):
        if "toolkit.py" in log:  # a class hears of the library's own line, which the trace passes over
            seen[at], expected[at] = seen[at].rpartition(" ")[0], expected[at].rpartition(" ")[0]
    assert seen == expected
    assert not [each for each in game.all("notice") if "could hear" in each["message"]]
