"""Ticks, slow ticks, profiles and displays, in a loop that only calls `tick`."""

import time

import pytest


@pytest.fixture
def game(run):
    game = run("ticks/loop.py")
    game.go("tick 2")
    return game


def test_tick_runs_that_many_and_stops_in_the_game(debug):
    game = debug("ticks/loop.py")
    for command, tick in (("tick", 1), ("tick 7", 8), ("t", 9)):
        game.go(command)
        assert (game.stop["reason"], game.stop["tick"], game.stop["function"]) == ("tick", tick, "main")
        assert game.value("count") == str(tick)


def test_a_breakpoint_ends_a_run_of_ticks(game):
    game.set("first")
    assert game.go("tick 3") == "first"
    game.do(f"delete {game.spec('first')}")
    game.set("first", "if count == 9")
    game.go()
    assert (game.stop["reason"], game.stop["tick"]) == ("breakpoint", 9)


def test_a_running_game_answers_at_a_ticks_end(game):
    game.send("continue &")
    game.do("!world.player.hp = 3")
    assert game.value("world.player.hp") == "3"
    game.go("tick 2")
    assert game.stop["reason"] == "tick"


@pytest.mark.parametrize("trouble", ["search", "load"])
def test_break_slow_stops_inside_the_slow_code(game, trouble):
    game.do("break slow 500ms")
    started = time.monotonic()
    game.go("tick 3")
    assert game.stop["reason"] == "tick" or time.monotonic() - started > 0.5  # then a tick may be slow
    game.do(f"!next_trouble = {trouble!r}")  # this tick has had a stop, which excuses it
    assert game.go() == trouble
    assert game.stop["message"] == f"tick {game.stop['tick']} has run over 500 ms"


@pytest.mark.first
def test_neither_a_stop_nor_slow_motion_is_a_slow_tick(game):
    game.do("break slow 2.5s")
    game.do("!think = lambda: time.sleep(0.03)")
    game.do("slow 100")  # which adds three seconds to a tick
    time.sleep(3)
    game.go("tick 3")
    assert game.stop["reason"] == "tick"
    times = game.result("fps")
    assert (times["tick"], times["ticks"]) == (4, 4)
    assert 0.004 <= times["median"] <= times["p99"] <= times["worst"] < 3


def test_profile_finds_work_that_is_shorter_than_a_thread_switch(game):
    assert "continue &" in game.error("profile")
    game.do("!clock = time.thread_time")  # or a busy machine would stretch only the sleep
    game.send("continue &")
    samples = thinking = 0
    while samples < 200:
        before, profile = int(game.value("count")), game.result("profile 0.7")
        shares = {each["function"]: each for each in profile["functions"]}
        assert shares["main"]["total"] == 1
        # A tick lasts two samples. Any more have found the game waiting for the processor after its sleep.
        samples += min(profile["samples"], 2 * (int(game.value("count")) - before))
        thinking += profile["samples"] * shares.get("think", {}).get("own", 0)
    assert thinking / samples > 0.2
    assert game.value("__import__('sys').getswitchinterval()") == "0.005"


def test_displays_are_read_at_each_tick_and_outlive_the_game(game):
    for expression in ("count * 2", "world.player.name", "nothing"):
        game.do(f"display {expression}")
    game.go("tick 3")
    game.do("!import os; world.tiles = os")
    game.send("!world.tiles._exit(1)")
    game.wait_for("exited")
    doubled, name, missing = game.result("display")["displays"]
    assert (doubled["history"], doubled["tick"]) == ([6, 8, 10], 4)
    assert (name["value"], name["history"]) == ("'ada'", [None] * 3)
    assert "NameError" in missing["value"]
    assert game.do("display").startswith("1: count * 2 = 10  ▁▅█\n")
    game.do("undisplay 1")
    assert len(game.result("display")["displays"]) == 2


def test_an_endless_display_does_not_hang_the_game(game):
    game.do("display [0 for _ in iter(int, 1) if False]")
    game.go("tick 3")
    assert game.stop["tick"] == 5
    assert "no longer read" in game.do("display")


def test_bad_input_names_its_cause(game):
    for command, cause in [
        ("tick 0", "whole number"),
        ("break slow soon", "such as 20ms"),
        ("display 1 +", "no expression"),
        ("undisplay 4", "no display"),
        ("keys f1 f1", "two keys"),
        ("entities nowhere", "no group"),
        ("print _entity(1)", "left the game"),
    ]:
        assert cause in game.error(command)
