"""Game time across a stop. Each stop is far longer than any hiccup of a busy machine."""

import ast
import time

import pytest

from support.host import GAMES
from support.needs import need_module

STOP_SECONDS = 1.5


def stopped_clocks(start_host, launcher):
    host = start_host()
    host.script = GAMES / "ticks/clocks.py"
    game = host.start_game(host.script, launcher=launcher)
    host.set("stop")
    assert host.go() == "stop"
    return host, game


@pytest.mark.parametrize("launcher", [True, False], ids=["launched", "attached after its imports"])
@pytest.mark.parametrize("ending", ["continue &", "detach"])
def test_clocks_stand_still_and_dates_do_not(start_host, launcher, ending):
    host, game = stopped_clocks(start_host, launcher)
    time.sleep(STOP_SECONDS)
    host.send(ending)
    least, most, date_error = ast.literal_eval(game.stdout.readline())
    assert 0 <= least <= most < STOP_SECONDS / 2
    assert date_error < STOP_SECONDS / 2


def test_realtime_gives_the_stop_back(start_host):
    host, game = stopped_clocks(start_host, True)
    time.sleep(0.3)
    host.do("realtime")
    host.send("continue &")
    assert ast.literal_eval(game.stdout.readline())[0] >= 0.3


def test_a_clock_is_still_like_a_built_in(run):
    game = run("ticks/clocks.py", at="stop")
    game.do("!import pickle")
    assert game.value("pickle.loads(pickle.dumps(time.time)) is time.time") == "True"
    assert game.value("time.monotonic.__name__") == "'monotonic'"


def test_a_detach_before_any_stop_leaves_no_patch(start_host, tmp_path):
    script = tmp_path / "game.py"
    script.write_text("import sys, time\ninput()\nprint(type(time.time), len(sys.meta_path))")
    host = start_host()
    game, plain = host.start_game(script), host.start_game(script, launcher=False)
    host.do("detach")
    assert game.communicate("\n")[0] == plain.communicate("\n")[0]


def test_pygame_clock_timers_and_sound_go_on_from_where_they_were(run):
    game = run("ticks/pygame_time.py")
    game.go("tick 3")
    time.sleep(2.6)  # longer than the sound
    assert game.value("playing.get_busy()") == "True"
    for _ in range(30):  # each shorter than a timer's period, which must not start afresh
        game.go("tick")
    assert game.value("len(steps)") == "33"
    assert int(game.value("alarms")) >= 33 * 20 // 50 - 3
    game.set("end")
    assert game.go() == "end"
    elapsed, alarms, steps, once = ast.literal_eval(game.value("elapsed, alarms, steps, once"))
    assert max(steps[1:]) < 2000
    assert sum(steps[1:]) == pytest.approx(elapsed, abs=500)
    assert elapsed / 50 - 10 <= alarms <= elapsed / 50 + 1
    assert len(once) == 1
    assert once[0] >= 990
    assert game.value("paused.get_busy()") == "True"
    assert game.stop["tick"] == len(steps)  # though it shows each in two pieces, and calls tick() too


@pytest.mark.parametrize("engine", ["pyglet", "panda3d"])
def test_sound_pauses(run, screen, engine):
    need_module(engine)
    game = run("ticks/sounds.py", engine, env=screen.env | {"ALSOFT_DRIVERS": "null"})
    game.go("tick 30")
    started, before = time.monotonic(), float(game.value("place()"))
    time.sleep(3)
    game.go("tick 30")
    after, outside_the_stop = float(game.value("place()")), time.monotonic() - started - 3
    assert 0 < before < after < before + outside_the_stop + 1.5  # half of the stop, for the player's buffers


def test_slow_motion_stretches_ticks_and_not_time_steps(run):
    game = run("ticks/loop.py")
    game.go("tick 2")
    assert game.do("slow 0.05") == "20 times slower"
    before, started = float(game.value("time.perf_counter()")), time.perf_counter()
    game.go("tick 10")
    real, seen = time.perf_counter() - started, float(game.value("time.perf_counter()")) - before
    assert real > 9 * 0.004 * 20
    assert seen < real / 3
    assert "up to 100" in game.error("slow 0")
    assert game.do("slow off") == "full speed"
