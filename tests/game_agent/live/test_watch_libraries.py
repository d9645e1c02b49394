"""A library costs a watch only as much as it runs, and its code does what it did."""

import asyncio.tasks
import contextlib
import dis
from bisect import bisect_left
from pathlib import Path

from hitstop.game_agent.features.watch.wiring import original_of, wired
from hitstop.game_agent.tracing.script import walk_codes

LIBRARY = """\
import sys
def bag(): return sys.modules["__main__"].bag
def read(count): return sum(len(bag()) for _ in range(count))
def blink(callback):
    bag().append(1)
    callback()
    bag().pop()
def push(): bag().append(1)
def pull(): bag().pop()
def pulse():
    yield
    yield bag().append(1)
    yield bag().pop()
def make(): exec("def made(): bag().append(1)", globals())
def rule(): eval(compile("[it for it in bag()]", __file__ + ".kv", "eval"))
def own_code(): return sys._getframe().f_code
def run(*steps):
    sys.modules["__main__"].bag[:] = []
    for step in steps:
        step()
"""
GAME = """\
import marshal, statistics, sys
sys.path.append("site-packages")
import toolkit
from hitstop.game_agent import tick
from hitstop.game_agent.features.watch.line_looks import LineLooks
bag, lines, is_idle, plain = [], [], LineLooks._is_idle, toolkit.own_code()
LineLooks._is_idle = lambda *arguments: lines.append(1) or is_idle(*arguments)
def rest(): pass
def say_way():
    lines.clear()
    rest()
    print("slow" if lines else "quick", flush=True)
def stop():
    breakpoint()
    rest()
def play():
{}
toolkit.run(tick, stop, tick, play, tick)
"""
FIRST = GAME[: GAME.index("{}")].count("\n") + 1


def start(start_host, tmp_path, lines):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "toolkit.py").write_text(LIBRARY)
    (tmp_path / "game.py").write_text(GAME.format("\n".join(f"    {each}" for each in lines)))
    game = start_host("run", "game.py")
    game.go()
    return game


def lines_of(game):
    return [int(each.rpartition(":")[2]) - FIRST for each in game.logs()]


def test_lines_are_looked_at_only_while_a_library_gives_cause(start_host, tmp_path):
    lines = [
        "toolkit.read(50); toolkit.rule(); say_way()",
        "toolkit.blink(rest)",
        "say_way()",
        "toolkit.read(20_000); say_way()",
        "tick(); say_way()",
        "toolkit.make(); tick()",
        "toolkit.made()",
        "toolkit.pull()",
        "say_way()",
        "marshal.dumps(toolkit.push.__code__); tick()",
        "toolkit.push()",
        "toolkit.pull()",
        "say_way()",
    ]
    game = start(start_host, tmp_path, lines)
    assert not game.result("watch bag log")["slow"]
    assert game.go() == "exit"
    assert lines_of(game) == [1, 1, 6, 7, 10, 11]
    assert game.output().split() == ["quick", "quick", "slow", "quick", "quick", "slow"]


def test_what_had_begun_or_has_a_breakpoint_is_heard_and_the_code_is_put_back(start_host, tmp_path):
    lines = [
        "next(toolkit.steps)",
        "next(toolkit.steps)",
        "del toolkit.steps; print(toolkit.own_code() is plain); stop()",
        "toolkit.push()",
        "toolkit.pull()",
        "stop(); print(toolkit.own_code() is plain)",
    ]
    game = start(start_host, tmp_path, lines)
    game.do("!toolkit.steps = toolkit.pulse(); next(toolkit.steps)")
    assert "`pulse`" in game.do("watch bag log")
    game.go()
    game.do("break toolkit.py:8")
    game.go()
    assert game.all("stopped")[-1]["function"] == "push"
    game.do("delete toolkit.py:8")
    game.go()
    game.do("unwatch")
    assert game.go() == "exit"
    assert lines_of(game) == [0, 1, 3, 4]
    assert game.output().split() == ["False", "True"]


def test_a_library_is_not_blamed_for_an_earlier_change(start_host, tmp_path):
    game = start(start_host, tmp_path, ["statistics.sneak()", "toolkit.read(1)"])
    text = "def sneak(): sys.modules['__main__'].bag.append(1)"  # it passes for Python's own
    game.do(f"!exec(compile({text!r}, statistics.__file__, 'exec'), vars(statistics))")
    game.do("watch bag log")
    assert game.go() == "exit"
    assert lines_of(game) == [1] and "some time before this line" in game.logs()[0]


def outline(code):
    """How many instructions its tripwires have; and the others, with their places, jumps and handlers."""
    every, index = list(dis.get_instructions(code)), len(code.co_consts) - 1
    starts = [at for at, it in enumerate(every) if it.opname == "LOAD_CONST" and it.arg == index]
    wires = {at + step for at in starts for step in range(3)} if original_of(code) else set()
    kept = [it for at, it in enumerate(every) if at not in wires and it.opname != "EXTENDED_ARG"]
    offsets = [each.offset for each in kept]

    def number(offset):
        return bisect_left(offsets, offset)

    steps = [
        (it.opname, it.positions, number(it.argval) if it.opcode in dis.hasjrel else it.arg) for it in kept
    ]
    handlers = [(*map(number, each[:3]), *each[3:]) for each in dis.Bytecode(code).exception_entries]
    return len(wires), steps + handlers


def test_a_copy_differs_by_its_tripwires_alone():
    texts = [Path(each.__file__).read_text(encoding="utf-8") for each in (asyncio.tasks, contextlib)]
    body = "".join(f"  a[{number}.5] += f(b)\n" for number in range(300))
    texts.append(f"while go:\n try:\n{body} finally: g()")
    for code in walk_codes(compile(text, "text", "exec") for text in texts):
        (count, copy), (_, original) = outline(wired(code, list(code.co_consts))), outline(code)
        assert copy == original
        assert count >= 3 * sum(each.opname == "CALL" for each in dis.get_instructions(code))
