"""Game time across a stop. A busy machine may add any time to a step, so each is held against true time."""

import ast
import os
import signal
import subprocess
import sys
import time

import pytest

from support.host import GAMES
from support.needs import need_module
from support.screen import eventually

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
    least, most, truth, date_error = ast.literal_eval(game.stdout.readline())
    assert 0 <= least <= most <= truth - STOP_SECONDS
    assert date_error < 0.001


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
    has_kept_up = "alarms >= len(steps) * 20 // 50 - 3"
    eventually(lambda: game.value(has_kept_up) == "True" or not game.go("tick"), "its thread has caught up")
    game.set("end")
    assert game.go() == "end"
    elapsed, alarms, steps, once = ast.literal_eval(game.value("elapsed, alarms, steps, once"))
    stamps, times = ast.literal_eval(game.value("stamps[:5], times[:2] + times[-2:]"))
    assert steps[3] <= (stamps[4] - stamps[2] - 2.6) * 1000 + 2  # the step that has the long stop in it
    assert times[2] - times[1] - 500 <= sum(steps[1:]) <= times[3] - times[0] + 500
    assert len(steps) * 20 // 50 - 3 <= alarms <= elapsed / 50 + 1
    assert len(once) == 1
    assert once[0] >= 990
    assert game.value("paused.get_busy()") == "True"
    assert game.stop["tick"] == len(steps)  # though it shows each in two pieces, and calls tick() too


def test_a_pygame_clock_that_is_made_between_stops_counts_from_its_making(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import pygame, time\nbreakpoint()\n"
        "early = pygame.time.Clock()\ntime.sleep(0.1)\nbreakpoint()\n"
        "late = pygame.time.Clock()\ntime.sleep(0.1)\nprint(early.tick(), late.tick())\n"
    )
    game = start_host("run", "game.py")
    for _ in range(2):
        game.go()
        time.sleep(0.3)
    assert game.go() == "exit"
    early, late = map(int, game.output().split())
    assert early >= 150 and late >= 50


def test_each_firing_of_a_pygame_timer_comes_once_wherever_time_stands_still():
    printed = subprocess.check_output([sys.executable, GAMES / "ticks/late_timers.py"], text=True)
    assert printed.splitlines() == [
        *("0.999 thrice", "1 once", "1", "5 thrice always thrice always", "20 always"),
        *("600 always", "601 always"),
        *("TypeError", "TypeError", "TypeError", "OverflowError"),
    ]


def test_pygame_timers_from_before_attach_keep_to_game_time(start_host):
    host = start_host()
    host.script = GAMES / "ticks/early_timers.py"
    host.set("stop")
    game = host.start_game(host.script, launcher=False)
    assert host.go() == "stop"
    time.sleep(2.1)  # longer than the slow timer
    host.send("continue &")
    often, [(bomb, name)], has_own = ast.literal_eval(game.communicate()[0])
    assert (bomb >= 1990, name, has_own) == (True, "bomb", True)
    assert "only if their type is USEREVENT or above" in str(host.all("notice"))
    assert often
    assert all(count <= time / 20 for count, time in enumerate(often))


@pytest.mark.parametrize("has_dropped_one", [False, True])
def test_panda3d_keeps_each_sound_however_it_was_started(start_host, bare_screen, has_dropped_one):
    need_module("panda3d")
    host = start_host()
    arguments = GAMES / "ticks/panda_sounds.py", *["dropped"] * has_dropped_one
    host.start_game(*arguments, launcher=False, env=bare_screen.env | {"ALSOFT_DRIVERS": "null"})
    host.walk("tick 3", "tick 3")
    places = "[sound().getTime() for sound in sounds.values()]"
    before, everything = host.value(places), "['early', 'interval', '3d', 'movie', 'button', 'looping']"
    time.sleep(0.05)
    assert (host.value("playing()"), host.value(places)) == (everything, before)
    host.do("!sounds['3d']().stop()")
    host.go("tick 3")
    assert host.value("playing()") == everything.replace(" '3d',", "")
    assert str(host.all("notice")).count("plays on through stops") == has_dropped_one


def test_a_panda3d_sound_plays_only_the_loops_that_a_stop_has_left(run, bare_screen):
    need_module("panda3d")
    game = run("ticks/panda_sounds.py", env=bare_screen.env | {"ALSOFT_DRIVERS": "null"})
    game.go("tick 3")
    game.do("!it = hide('twice', game.loader.loadSfx(hum)); it.setLoopCount(2); it.setTime(399.9); it.play()")
    game.send("continue &")
    eventually(lambda: game.value("0.6 < sounds['twice']().getTime() < 300") == "True", "its second loop")
    game.go("pause")
    game.do("!sounds['twice']().setTime(399.9)")
    game.send("continue &")
    eventually(lambda: game.value("'twice' in playing()") == "False", "it has ended")
    assert game.value("sounds['twice']().getLoopCount()") == "2"


@pytest.mark.parametrize("engine", ["pyglet", "panda3d"])
def test_sound_pauses(run, bare_screen, engine):
    need_module(engine)
    game = run("ticks/sounds.py", engine, env=bare_screen.env | {"ALSOFT_DRIVERS": "null"})

    def play_past(place):
        eventually(lambda: game.go("tick 30") and float(game.value("place()")) > place, "it has played on")
        return float(game.value("place()"))

    before = play_past(0)
    started = time.monotonic()
    time.sleep(3)
    after, outside_the_stop = play_past(before), time.monotonic() - started - 3
    assert 0 < before < after < before + outside_the_stop + 1.5  # half of the stop, for the player's buffers


def test_slow_motion_stretches_ticks_and_not_time_steps(run):
    game = run("ticks/loop.py")
    game.go("tick 2")
    assert game.do("slow 0.05") == "20 times slower"
    before, started = float(game.value("time.perf_counter()")), time.perf_counter()
    game.go("tick 10")
    real, seen = time.perf_counter() - started, float(game.value("time.perf_counter()")) - before
    assert seen >= 10 * 0.004
    assert real - seen > 9 * 0.004 * 18
    assert "up to 100" in game.error("slow 0")
    assert game.do("slow off") == "full speed"


posix_only = pytest.mark.posix("uses POSIX signals and polls")


@posix_only
@pytest.mark.parametrize("launcher", [True, False], ids=["launched", "attached after its imports"])
def test_no_timeout_runs_in_a_stop(start_host, launcher):
    host = start_host()
    host.script = GAMES / "ticks/waits.py"
    game = host.start_game(host.script, launcher=launcher)
    host.set("stop")
    assert host.go() == "stop"
    time.sleep(1)  # longer than each timeout
    host.send("continue &")
    assert game.communicate() == ("{}\n", "")


def test_an_error_from_a_wait_shows_no_frame_of_ours(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import queue, socket, time, traceback\n"
        "one, other = socket.socketpair()\n"
        "one.settimeout(0.001)\n"
        "for wait, *args in (one.recv, 1), (queue.SimpleQueue().get, True, 0.001), (time.sleep, -1):\n"
        "    try: wait(*args)\n"
        "    except Exception as error: print(len(traceback.extract_tb(error.__traceback__)))\n"
    )
    game = start_host("run", "game.py")
    assert (game.go(), game.output()) == ("exit", "1\n1\n1\n")


@pytest.mark.parametrize("tracer", ["settrace", "monitoring"][: 1 + (sys.version_info >= (3, 12))])
def test_an_expression_can_wait_and_leaves_game_time_as_it_was(start_host, tracer):
    game = start_host("run", "--engine", tracer, script := GAMES / "ticks/fading.py")
    game.script = script
    game.set("stop")
    assert game.go() == "stop"
    clocks = "time.perf_counter(), pygame.time.get_ticks()"
    before = game.value(clocks)
    assert game.value("fade()") == "'faded'"
    assert game.value(clocks) == before
    assert game.value("fade(pygame.time.get_ticks, lambda _: pygame.time.wait(1), 50)") == "'faded'"
    assert game.value("asyncio.run(asyncio.sleep(0.05, 'slept'))") == "'slept'"
    assert game.value("pool.submit(time.sleep, 0.05).result()") == "None"
    assert game.value(clocks) == before


@posix_only
def test_signal_handlers_wait_and_do_not_pile_up(debug):
    game = debug("ticks/poisoned.py", at="stop")
    before, pid = game.value("ticks"), int(game.value("__import__('os').getpid()"))
    for _ in range(4):  # longer than the timer's period
        os.kill(pid, signal.SIGUSR1)
        time.sleep(0.1)
    assert (game.value("ticks"), game.value("calls")) == (before, "[]")
    assert (game.go(), game.output()) == ("exit", "True 1\n")


@posix_only
def test_asyncios_signals_do_not_pile_up_either(run):
    game = run("ticks/looping_signals.py", at="stop")
    pid = game.value("os.getpid()")
    for name in ("SIGUSR1", "SIGTERM") * 3:
        os.kill(int(pid), getattr(signal, name))
        assert game.value("calls") == "[]"
    assert (game.go(), game.output()) == ("exit", "SIGTERM SIGUSR1\n")


@posix_only
def test_datetime_now_measures_intervals_on_game_time_and_gives_true_dates(run):
    game = run("ticks/datetimes.py", at="stop")
    time.sleep(1)
    assert game.value("datetime.now() - born < outside_the_stop()") == "True"
    assert time.time() <= float(game.value("datetime.now().timestamp()")) + 0.001
    assert game.value("(datetime.now() - saved).total_seconds() > 0.9") == "True"
    assert (game.go(), game.output().split()) == ("exit", ["True"] * 8)
    place = game.spec("doubt")
    true_clock, doubt = (each["message"] for each in game.all("notice"))
    assert true_clock.startswith(
        f"{game.spec('true')} measures an interval by clock_gettime(), which runs on"
    )
    assert doubt.startswith(f"datetime.now() at {place} runs on through stops, since {place} may")


@posix_only
def test_a_wait_that_runs_on_in_a_stop_is_named(start_host):
    host = start_host()
    host.script = GAMES / "ticks/unreached_waits.py"
    host.set("stop")
    host.start_game(host.script, launcher=False)
    assert host.go() == "stop"
    for _ in range(12):  # each wakes the link, which looks at the threads; they have to stand for 0.2 s
        time.sleep(0.05)
        host.value("0")
    host.do("!early_end.set(); os.write(end_first, b'x')")
    for marker in ("native", "early"):
        said = f"the call at {host.spec(marker)} returned during this stop"
        host.seen("notice", lambda notice, said=said: said in notice["message"])
    assert host.go() == "exit"
    assert str(host.events).count("returned during") == 2
    assert f"the call at {host.spec('long')} went on through this stop" in str(host.events)


def test_children_after_a_detach_keep_to_game_time_or_it_is_said(start_host):
    host = start_host()
    host.script = GAMES / "ticks/late_children.py"
    game = host.start_game(host.script)
    host.set("stop")
    assert host.go() == "stop"
    time.sleep(STOP_SECONDS)
    host.do("detach")
    output, errors = game.communicate("\n")
    assert (output, errors.count("\n"), "starts after a detach" in errors) == ("True\n", 1, True)


def test_a_spawned_childs_clocks_agree_with_its_parents(run):
    game = run("ticks/spawning.py", at="stop")
    time.sleep(0.5)
    game.send("continue &")
    game.wait_for_output("\n")
    assert game.output() == "True\n"


def test_expressions_and_reloaded_code_keep_to_the_games_clock(start_host, tmp_path):
    text = (
        "import time\n"
        "def age(): return time.time() - born\n"
        "def save(): return str(time.time() - stamp), str(stamp)\n"
        "born, stamp = time.time(), time.time()\n"
        "print(age() < 1, len(save()))\n"
    )
    (tmp_path / "game.py").write_text(text)
    game = start_host("run", "game.py")
    game.do("break game.py:5")
    game.go()
    age = game.value("age()")
    assert game.value("time.time() - born") == age
    assert float(game.value("time.time()")) - float(game.value("born")) > float(age)
    (tmp_path / "game.py").write_text(text.replace("def age(): return", "\ndef age():\n    return 0 +"))
    game.do("reload")
    assert game.value("age()") == age
    game.value("save()")
    game.go()
    assert "time.time() at game.py:5 runs on through stops, since game.py:5 may" in str(game.events)


def test_clocks_and_waits_work_late_in_the_shutdown(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import os, socket, sys, threading, time\n"
        "class Farewell:\n"
        "    def __del__(self):\n"
        "        self.time(), self.sleep(0.001), self.lock.acquire(True, 1), self.one.sendall(b'bye')\n"
        "        self.write(1, self.other.recv(3))\n"
        "it = sys.farewell = Farewell()\n"
        "it.time, it.sleep, it.write, it.lock = time.time, time.sleep, os.write, threading.Lock()\n"
        "it.one, it.other = socket.socketpair()\n"
        "it.one.settimeout(9)\n"
    )
    game = start_host("run", "game.py")
    game.do("break game.py:9")
    game.walk("continue", "continue")
    game.wait_for_output("bye")
    assert game.output("stderr") == ""
