"""Checks that are compiled into writes. A game that ends no tick gets none, so it shows the right answers."""

import ast
import subprocess
import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from pygame.examples import aliens

from hitstop.breakpoints.lines import MODULE, Outline
from hitstop.breakpoints.syntax import compile_tree
from hitstop.game_agent.features.watch.callees import Callee
from hitstop.game_agent.features.watch.checks import WriteCheck
from hitstop.game_agent.features.watch.insertion import insert_checks
from hitstop.game_agent.features.watch.statements import WriteFinder
from hitstop.game_agent.tracing.entries import statement_entries
from hitstop.game_agent.tracing.script import scope_of, walk_codes

FAST = "only statements that can write it take longer"
WATCHES = [
    *("hero.hp", "hero._Hero__mana", "hero.body.hp", "hero.rect.x", "hero.pos", "hero.bag", "hero.grid"),
    *("hero.stats['xp']", "hero.stats", "hero.seen", "score", "level", "queue", "Hero.count", "game.turn"),
]
WRITES = """\
n += 1
for it in (other, hero):
    it.hp += 1
    it.hp, it.age = -n, 3
    setattr(it, "hp", 20 + n)
    setattr(it, "h" + "p", 30 + n)
    del it.hp
    it.hp: int = n
    it.cast()
    it.body = Body()
    it.body.hp = n
    it.rect.x += 1
    it.rect.center = 50, n
    it.rect.move_ip(1, 0)
    it.rect.clamp_ip(it.rect)
    it.rect[0] = 7
    it.rect = it.rect.move(1, 1)
    it.update(1)
    alias = it.rect
    alias.update(n, 0, 4, 4)
    it.pos += 1, 1
    it.pos = it.pos * 2
    it.pos.yx = n, 0
    it.pos.scale_to_length(10)
    it.bag.append(3)
    it.bag += [1]
    it.bag.sort()
    heapq.heappush(it.bag, 0)
    bisect.insort(it.bag, 2)
    if it.bag.pop() == 3:
        it.bag[:] = [5, 6]
    del it.bag[0]
    it.bag = []
    it.grid[0] = list(it.grid[0])
    it.grid[0][0] = n
    it.grid.append([])
    it.grid[-1].append(1)
    it.stats["xp"] += 1
    it.stats["x" + "p"] = 0
    it.stats["gold"] = n
    it.stats.update(xp=n)
    [it.seen.add(each) for each in [n]]
    (lambda: it.seen.clear())()
game.hero.hp = 9
game.turn += 1
Hero.count += 1
queue.append(n)
score += 1
for score in (10, 20):
    pass
sys.modules[__name__].score = 30
globals()["score"] = 40
lose_level()
errors(lose_level, gain_level, lambda: hero.bag.pop(), misplace)
errors(lambda: delattr(hero, "nothing"))
level = n
"""
GAME = """\
import bisect, collections, heapq, sys, traceback, types
import pygame
from hitstop.game_agent import tick
class Body:
    __slots__ = ("hp",)
    def __init__(self): self.hp = 0
class Hero(pygame.sprite.Sprite):
    count = 0
    def __init__(self):
        super().__init__()
        self.hp, self.__mana, self.body, self.rect = 0, 0, Body(), pygame.Rect(0, 0, 4, 4)
        self.pos, self.bag, self.stats = pygame.Vector2(), [], dict(xp=0)
        self.grid, self.seen = [[0], [0]], set()
    def cast(self): self.__mana += 1
    def update(self, dt): self.rect.y += dt
def errors(*calls):
    for call in calls:
        try: call()
        except Exception: print(traceback.format_exc().replace(__file__, ""))
def misplace(): hero.rect.x = "left"
def lose_level():
    global level
    del level
def gain_level():
    global level
    level += 1
hero, other, score, level, queue, n = Hero(), Hero(), 0, 0, collections.deque(), 0
game = types.SimpleNamespace(hero=hero, turn=0)
def function():
    global score, level, n
{writes}
def generator():
    global score, level, n
    yield
{begun}
    yield
def running():
    global score, level, n
    begun = generator()
    next(begun)
    if "ticks" in sys.argv: tick()
    breakpoint()
    function()
    next(begun)
{begun}
    print(hero.hp, hero.rect, hero.pos, hero.bag, hero.stats, hero.grid, score, queue)
running()
"""


def watch_all(game):
    assert game.go().startswith("game.py")
    return [game.result(f"watch {each} log") for each in WATCHES]


def test_every_kind_of_write_is_named_as_by_a_look_after_every_line(start_host, tmp_path, tracing):
    engine, placement = tracing
    writes = textwrap.indent(WRITES, "    ")
    # By events, the same writes stand in calls that have begun, and so can take no checks.
    begun = writes if placement == "events" else "    pass"
    (tmp_path / "game.py").write_text(GAME.format(writes=writes, begun=begun))
    slow, fast = (start_host("run", "--engine", engine, "game.py", word) for word in ("none", "ticks"))
    watch_all(slow)
    replies = watch_all(fast)
    assert not any(each["slow"] for each in replies)
    if placement == "compiled":
        assert [each["value"] for each in replies if not each["value"].endswith(FAST)] == []
    assert fast.go() == slow.go() == "exit"
    assert sorted(fast.logs()) == sorted(slow.logs())
    assert {each.partition(":")[0] for each in fast.logs()} == set(WATCHES)
    assert fast.all("notice") == []
    command, quiet = [sys.executable, "game.py"], fast.env | {"PYTHONBREAKPOINT": "0"}
    assert fast.output() == subprocess.check_output(command, cwd=tmp_path, env=quiet, text=True)


def test_stops_and_steps_at_checks_beside_a_breakpoint(run):
    game = run("live/checked.py", at="ready")
    for expression in ("hero.rect.x", "hero.rect", "hero.hp"):
        game.do(f"watch {expression}")
    game.set("hurt", "if victim is hero")
    assert (game.go(), game.stop["reason"]) == ("hurt", "breakpoint")
    assert (game.go(), game.stop["message"], game.value("victim is hero")) == (
        "hurt",
        "hero.hp: 10 → 9",
        "True",
    )
    assert game.go("next") == "move"
    game.do("!hero.rect.y = 5")
    assert (game.go(), game.stop["message"]) == ("move", "hero.rect.x: 0 → 1")
    assert (game.go(), game.stop["new"]) == ("move", "Rect(1, 5, 8, 8)")
    game.do("unwatch")
    assert game.value("[each for each in hurt.__code__.co_consts if 'Check' in str(type(each))]") == "[]"


def test_what_goes_past_the_checks_is_found_and_its_next_writer_is_named(run):
    game = run("live/checked.py", at="sly")
    replies = [
        game.do(f"watch {each}") for each in ("hero.bag", "hero.mana", "ally.speed", "hero.gold", "keys")
    ]
    assert [each.endswith(FAST) for each in replies] == [True, True, False, True, True]
    game.set("between")
    assert [(place, game.stop.get("message")) for place in iter(game.go, "exit")] == [
        ("between", None),
        ("tick", "hero.bag: [] → [1], some time before this line"),
        ("again", "hero.bag: [1] → [1, 2]"),
        ("second_tick", "hero.mana: 0 → 1, some time before this line"),
        ("library_again", "hero.mana: 1 → 2"),
        ("named", "ally.speed: 0 → 1"),
        ("pay", "hero.gold: 0 → 1"),
        ("top_level", "hero.gold: 1 → 2"),
        ("pay", "hero.gold: 2 → 1"),
    ]
    assert game.all("notice")[-1]["message"] == "keys: [] → [1], some time before the game's end"


def test_checks_last_through_a_reload_and_a_write_from_another_thread_is_named(start_host, tmp_path):
    (tmp_path / "rules.py").write_text("def hit(bag):\n    pass\n")
    (tmp_path / "game.py").write_text(
        "import threading, rules\n"
        "from hitstop.game_agent import tick\n"
        "bag = []\n"
        "thread = threading.Thread(target=lambda: rules.hit(bag))\n"
        "tick()\n"
        "breakpoint()\n"
        "thread.start(), thread.join()\n"
        "rules.hit(bag)\n"
    )
    game = start_host("run", "game.py")
    game.go()
    assert game.do("watch bag").endswith(FAST)
    (tmp_path / "rules.py").write_text("def hit(bag):\n    size = len(bag)\n    return bag.append(size)\n")
    game.do("reload")
    assert game.go() == "rules.py:3"
    assert not game.result("watch bag[0] log")["slow"]  # the `append` that a check holds is no stored method
    assert game.go() == "rules.py:3"
    assert (game.go("reverse-continue"), game.stop["new"]) == ("rules.py:3", "[0]")
    assert (game.go(), game.stop["new"]) == ("rules.py:3", "[0, 1]")


@pytest.mark.parametrize("module", [aliens, textwrap])
def test_checks_in_every_write_add_no_event_and_no_variable(module):
    text = Path(module.__file__).read_text()
    outline, finder, checks, tree = Outline.of_text(text), WriteFinder(), defaultdict(list), ast.parse(text)
    finder.visit(tree)
    for write in finder.writes:
        if write.scope.key != MODULE:
            checks[write.scope.key] += WriteCheck(write.sign, None), Callee(write.name)
    insert_checks(tree, checks, lambda check: ast.Constant("check"))

    def shape(root):
        scopes = outline.scopes | outline.lambdas
        return {
            key: (code.co_varnames, Counter(statement_entries(code, scopes[key]).values()))
            for code in walk_codes([root])
            if (key := scope_of(code)) in scopes
        }

    plain, checked = compile_tree(ast.parse(text)), compile_tree(tree)
    assert plain != checked and shape(plain) == shape(checked)


def test_only_a_text_that_can_write_is_worth_new_checks(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        textwrap.dedent("""\
        from hitstop.game_agent import tick
        class Hero: pass
        hero = Hero()
        hero.hp = 0
        def play():
            for turn in range(20):
                eval(f"dict(\\n)or {turn}")
            exec("def hurt():\\n    hero.hp = 1\\n    hero.hp = 0\\n", globals())
            hurt()
        tick()
        breakpoint()
        play()
        """)
    )
    game = start_host("run", "game.py")
    game.go(), game.do("watch hero.hp")
    game.do(
        "!global covers; covers = []; from hitstop.game_agent.features.watch.coverage import Coverage as it; "
        "it.cover = (lambda plain: lambda *given: (covers.append(given[2]), plain(*given)))(it.cover)"
    )
    assert (game.go(), game.stop["line"], game.stop["new"]) == ("<string>:2", 2, "1")
    assert 1 <= int(game.value("len(list(filter(None, covers)))")) < 10  # an import of ours may add one
