"""What the prompt takes beside commands and the game's own names."""

import pytest

from support.replay import write_game

COUNTING = """
from hitstop.game_agent import tick
def step(x):
    return x  # line 4
def own(tick):
    return tick  # line 6
hero = {"hp": [10]}
for number in range(20):
    step(number), own(-number)
    tick()
print(hero)
"""


@pytest.fixture
def game(start_host, tmp_path):
    return start_host("run", write_game(tmp_path, COUNTING))


def test_an_expression_alone_is_printed_and_is_the_last_value_in_a_replay_too(game):
    game.do("tbreak step if x == 3")
    game.go()
    assert [game.do(line) for line in ("x + 1", "_ * 2", "hero['hp']", "_[0]")] == ["4", "8", "[10]", "10"]
    assert game.do("b slow off") == game.do("break slow off")
    assert game.do("x hero").startswith("└─")
    assert "did you mean continue?" in game.error("contnue")
    assert "did you mean reverse-continue?" in game.error("reverse-contnue")
    assert "did you mean restart?" in game.error("res")
    assert "unknown command 'x_'" in game.error("x_ = 1")
    assert "ZeroDivisionError" in game.error("x / 0")
    for line in (
        "hero",
        "_['hp']",
        "!hero['hp'] = [0]",
        "!hero['was'] = _",
        "_[0] + 1",
        "!hero['n'] = _last",
    ):
        game.do(line)
    game.go("tick 2")
    assert "NameError" in game.error("print _")
    assert game.go() == "exit" and game.output() == "{'hp': [0], 'was': [10], 'n': 11}\n"
    game.go("goto 10")
    assert game.do("hero") == "{'hp': [0], 'was': [10], 'n': 11}"


def test_tbreak_stops_once_and_is_never_saved(game, tmp_path):
    assert game.do("tbreak game.py:4").startswith("game.py:4: once, ")
    game.do("tbreak own if tick == -5")
    game.do("tbreak game.py:11")
    game.do("delete 3")
    assert "neither log nor off" in game.error("tbreak step log {x}")
    assert (game.go(), game.go(), game.value("number")) == ("game.py:4", "game.py:6", "5")
    assert (game.go("tick 2"), game.do("breakpoints")) == ("game.py:8", "no breakpoints")
    game.do("tbreak step if x == 2")
    assert (game.go("reverse-continue"), game.do("breakpoints")) == ("game.py:4", "no breakpoints")
    assert not (tmp_path / "breakpoints.txt").exists()


def test_going_back_says_that_it_counts_no_hits(game):
    game.do("break step hits only 3")
    assert game.walk("continue", "reverse-continue") == ["game.py:4"] * 2
    assert (game.value("x"), "stops at every hit" in game.seen("notice")["message"]) == ("1", True)


def test_a_condition_can_use_the_ticks_number(start_host, tmp_path, tracing):
    env = {"HITSTOP_PLACEMENT": tracing[1]}
    game = start_host("run", "--engine", tracing[0], write_game(tmp_path, COUNTING), env=env)
    game.do("break step if tick == 7")
    game.do("break own if tick == -3 or _tick == 9")
    stops = [(game.go(), game.stop["tick"], game.value("tick")) for _ in range(3)]
    assert stops == [("game.py:6", 3, "-3"), ("game.py:4", 7, "7"), ("game.py:6", 9, "-9")]
    assert game.do("breakpoints").count(tracing[1]) == 2


def test_threads_lists_asyncios_tasks(start_host, tmp_path):
    text = """
    import asyncio
    async def nap():
        await asyncio.sleep(999)
    async def enemy():
        await nap()
    def think():
        breakpoint()
        pass
    async def main():
        tasks = [asyncio.create_task(enemy(), name="boss"), asyncio.create_task(asyncio.sleep(0))]
        await tasks[1]
        half_made = asyncio.Task.__new__(asyncio.Task)
        think()
    asyncio.run(main())
    """
    game = start_host("run", write_game(tmp_path, text))
    game.go()
    assert game.do("threads").split("\n")[1:] == [
        f"  task Task-1: runs in think at game.py:{game.stop['line']}",
        "  task boss: waits in nap at game.py:4",
    ]
