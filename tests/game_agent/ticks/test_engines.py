"""The seam, and the overlay with no host."""

import json
import os
import subprocess
import sys

import pytest

from hitstop.game_agent.world.input import HeldInput
from hitstop.game_agent.world.ticks import TickCounter
from support.host import GAMES, PATIENCE
from support.needs import need_module
from support.screen import eventually

RED, GROUND = [255, 0, 0], [1, 2, 3]


def run_alone(game, *arguments, env=None):
    command = [sys.executable, GAMES / "ticks" / game, *arguments]
    done = subprocess.run(
        command, env=os.environ | (env or {}), capture_output=True, timeout=PATIENCE, check=True
    )
    assert b"hitstop:" not in done.stderr
    return done.stdout.decode()


@pytest.mark.parametrize("way", ["flip", "update", "renderer"])
def test_pygame_shows_the_overlay_and_keeps_none_of_it(way):
    shown, is_intact, ticks, has_network = json.loads(run_alone("pygame_overlay.py", way))
    assert [frame[0] for frame in shown] == [RED, RED, GROUND]
    assert (is_intact, ticks, has_network) == (True, 3, False)
    if way == "update":  # the last one wipes the row from the screen
        assert shown[0][1] == shown[2][1] == [[50, 50, 10, 10], [8, 8, 14, 20]]


def test_opengl_state_and_pixels_are_put_back(bare_screen):
    need_module("pyglet")
    assert run_alone("gl_state.py", env=bare_screen.env) == "[[255, 0, 0], [0, 0, 255], True]\n"


def test_an_engine_of_the_users_own(run):
    game = run("ticks/own_engine.py")
    game.walk("tick 2", "tick")
    assert game.value("calls, toy.drawn") == "(['hold', 'release', 'hold'], [(8, 8, 20)])"
    assert [box["box"] for box in game.result("minimap")["boxes"]] == [[10, 20, 4, 4]]
    assert game.value("type(toy.__loader__).__name__") == "'SourceFileLoader'"


def test_a_fault_in_an_engine_is_said_once_and_spares_the_game(start_host):
    host = start_host()
    game = host.start_game(GAMES / "ticks/own_engine.py", "faulty")
    for command in ("tick", "tick", "continue"):
        host.send(command)
    assert game.communicate()[1].count("a fault in Toy.hold") == 1
    assert game.returncode == 0


def test_a_stop_in_another_thread_frees_the_window(run, screen):
    need_module("pyglet")
    game = run("ticks/pyglet_worker.py", env=screen.env)
    game.set("work")
    game.send("continue &")
    screen.window()
    eventually(lambda: not screen.is_pointer_shown, "the game has the pointer")
    game.send("!pyglet.clock.schedule_once(lambda _: start(), 0)")
    assert game.landing() == "work"
    eventually(lambda: screen.is_pointer_free and screen.is_pointer_shown, "the pointer is free")


@pytest.mark.parametrize(
    ("calls", "count"), [("eee", 3), ("ggg", 3), ("egegeg", 3), ("gegege", 3), ("eeeg", 3)]
)
def test_the_engine_and_the_game_count_a_tick_once(calls, count):
    counter = TickCounter()
    for who in calls:
        counter.end_tick(by_engine=who == "e")
    assert counter.count == count


@pytest.mark.parametrize(
    ("was_down", "moves", "told"),
    [(False, "du", ""), (False, "dud", "d"), (True, "u", "u"), (True, "ud", ""), (True, "ddu", "u")],
)
def test_only_a_keys_net_change_outlives_a_stop(was_down, moves, told):
    backlog = HeldInput()
    for move in moves:
        backlog.toggle("key", move == "d", move, was_down=was_down)
    assert "".join(backlog.take()) == told


def test_a_games_own_module_may_have_an_engines_name(start_host, tmp_path):
    (tmp_path / "arcade.py").write_text("print('mine')")
    (tmp_path / "game.py").write_text("import arcade")
    game = start_host("run", "game.py")
    assert game.go() == "exit"
    assert (game.output(), game.output("stderr")) == ("mine\n", "")
