"""Breakpoints, steps and watches leave the game as it is in a plain run, and miss nothing in it."""

import subprocess
import sys

import pytest

from support.host import GAMES
from support.needs import need_module


def plain_output(name):
    return subprocess.check_output([sys.executable, GAMES / name], text=True)


def test_libraries_read_copy_and_rebuild_functions_and_the_copies_stop(run):
    for name in ("cloudpickle", "dill", "typeguard"):
        need_module(name)
    game = run("unchanged/readers.py")
    markers = ["listed", "inner", "saved", "checked", "cloned", "flagged", "itself", "counted"]
    for marker in markers:
        game.set(marker)
    game.do("break <level>:2")
    markers.insert(2, "saved")  # cloudpickle's copy, and dill's
    assert game.walk(*["continue"] * len(markers)) == markers
    assert "in counted (compiled)" in game.do("breakpoints")
    assert (game.stops(), game.output()) == (["<level>:2"], plain_output("unchanged/readers.py"))


def test_a_jit_compiler_gets_the_original_and_the_breakpoint_says_that_it_cannot_stop(run):
    game = run("unchanged/jit/main.py")
    game.set("jitted", "if n < 0")
    assert (game.go(), game.output()) == ("exit", "2\n")
    assert "NUMBA_DISABLE_JIT=1" in str(game.events)


@pytest.mark.wine_lacks("numpy aborts on import")
def test_the_games_own_locals_and_arrays_are_left_alone(debug):
    game = debug("unchanged/own_values.py")
    game.set("logged", "log {secret}")
    game.set("tested", "if 'x' in dir()")
    game.set("record")
    game.set("grow")
    assert (game.go(), game.value("later, secret")) == ("record", "(2, 7)")
    assert game.walk("continue", "next", "next", "next", "continue")[3:] == ["grown", "exit"]
    assert game.output() == plain_output("unchanged/own_values.py")


@pytest.mark.first
def test_an_endless_condition_is_interrupted_once(debug):
    game = debug("unchanged/endless.py")
    game.set("knock", "if wait()")
    assert game.stops() == ["knock"]
    assert "`wait()` took over 1 s" in game.stop["message"]
    assert game.output() == "end 0\n"


@pytest.mark.first
def test_a_blocked_condition_is_interrupted_or_named_and_can_be_left(debug):
    game = debug("unchanged/blocked.py")
    game.set("truth", "if fog")
    game.set("event", "if never.wait()")
    game.set("lock", "if taken.acquire()")
    for marker in ("truth", "event"):
        assert (game.go(), "took over 1 s" in game.stop["message"]) == (marker, True)
    game.send("continue &")
    notice = game.wait_for("notice")["message"]
    assert f"at {game.spec('lock')} is in a call that cannot be interrupted" in notice
    assert game.go("pause") == "lock"
    game.send("quit")
    game.wait_for("exited")


def test_a_hot_loop_with_a_trigger_is_not_taken_for_an_endless_condition(run):
    game = run("unchanged/busy.py")
    game.set("loop", "if total")
    assert (game.stops(), game.output()) == ([], "end\n")


@pytest.mark.first
def test_endless_log_points_and_watch_conditions_are_too_but_not_many_short_conditions(run):
    game = run("unchanged/endless.py", at="ready")
    game.set("knock", "log {door.hp} {wait()}")
    game.do("watch door.hp if wait()")
    game.set("idle", "if dawdle()")
    assert (game.stops(), game.stop["reason"]) == (["knock"], "watch")
    assert "`wait()` took over 1 s" in game.stop["message"]
    assert game.logs() == [f"{hp} <it took over 1 s, and is no longer evaluated>" for hp in (3, 2, 1)]


@pytest.mark.first
def test_an_endless_condition_does_not_outlast_the_host(start_host):
    host = start_host()
    host.script = GAMES / "unchanged/endless.py"
    host.set("knock", "if door.is_open")
    game = host.start_game(host.script)
    host.send("wait")
    host.wait_for("joined")
    host.send("continue &")
    assert game.stdout.readline() == "spinning\n"
    host.do("detach")
    assert (game.stdout.readline(), game.wait()) == ("end 0\n", 0)


def test_catch_and_breakpoints_work_at_the_end_of_the_stack(debug):
    game = debug("unchanged/deep.py")
    game.do("catch RecursionError")
    game.set("sink", "if depth < 0")
    game.set("bottom", "if not left")
    stops = [(game.stop["reason"], game.stop["function"]) for _ in iter(game.go, "exit")]
    assert stops == [("error", "sink"), ("error", "bounce"), ("breakpoint", "descend")]
    assert (game.output(), game.output("stderr")) == ("end\n", "")


def test_a_hit_in_the_very_last_frame_is_reported_as_missed(run):
    game = run("unchanged/deep.py")
    game.set("sink", "log {depth}")
    assert game.go() == "exit"
    assert "the last frame that the stack had room for" in str(game.events)


def test_a_line_of_a_lambda_stops_at_each_call_and_catch_looks_inside_a_group(debug):
    game = debug("unchanged/wrapped.py")
    for marker in ("heal", "hurt", "rest"):
        game.set(marker)
    game.do("catch ValueError")
    heal = f"wrapped.py:{game.line('heal') - 2}"
    assert game.walk(*["continue"] * 5) == ["table", heal, "hurt", heal, "hurt"]
    assert game.stops() == ["group"]


def test_a_librarys_function_is_offered_by_its_full_name(run):
    game = run("live/sly.py", at="joins")
    assert "as in pygame.sprite.Sprite.kill" in game.do("break Sprite.kill")


def test_a_watch_fills_no_cache_survives_its_path_and_stays_out_of_a_save(run):
    for name in ("cloudpickle", "dill"):
        need_module(name)
    game = run("unchanged/lazy.py", at="ready")
    assert "now <not set>" in game.do("watch world.tiles")
    for name in ("route", "half", "rim"):
        assert "watch the attribute behind it" in game.error(f"watch world.{name}")
    assert (game.go(), game.stop["message"]) == ("read", "world.tiles: <not set> → 9")
    game.do("unwatch")
    game.do("watch world.boss.hp if new < old")
    assert game.stops() == ["hurt"]
    assert game.output() == plain_output("unchanged/lazy.py")
    assert game.all("notice") == []


def test_a_watch_has_a_true_old_value_or_says_what_it_cannot_see(run):
    for name in ("cloudpickle", "dill"):
        need_module(name)
    game = run("unchanged/lazy.py", at="hurt")
    game.do("watch world.spot if old == (0, 1)")
    game.do("watch world.boss if old.hp == 1")
    assert game.go() == "hurt"
    assert "a watch keeps no copy of this Enemy" in game.stop["message"]
    game.do("watch world.rooms")
    assert "three levels deep" in game.seen("notice")["message"]
    assert game.stops() == ["right"]


OWN_TRACES = """\
import sys
def play(trace):
    frame = sys._getframe()
    seen = [frame.f_trace]
    frame.f_trace = trace
    seen.append(frame.f_trace is trace)
    del frame.f_trace
    print(seen, frame.f_trace)
def note(frame, event, argument):
    print(event, frame.f_lineno)
play(True), play(note)
sys._getframe().f_trace = note
sys.settrace(lambda *_: None)
sys.settrace(None)
"""


def test_a_frames_f_trace_is_the_games_own(start_host, tmp_path):
    (tmp_path / "game.py").write_text(OWN_TRACES)
    game = start_host("run", "--engine", "settrace", "game.py", env={"HITSTOP_PLACEMENT": "events"})
    game.do("break game.py:6"), game.do("break game.py:8")
    assert game.stops() == ["game.py:6", "game.py:8"] * 2
    assert game.output() == "[None, True] None\n" * 2 + "line 14\n"


def test_no_look_at_a_running_game_puts_off_a_death(run):
    game = run("unchanged/mortal.py")
    game.set("visit", "if done is None")
    game.send("continue &")
    game.wait_for_output("look 2.")
    game.set("loop", "if done is None")  # in a call that has begun, so by events
    game.wait_for_output(f"look {game.output().count('look') + 12}.")
    assert "late" not in game.output()


def test_a_thread_keeps_the_tracer_that_it_had_before_attach(start_host):
    need_module("coverage")
    script, host = GAMES / "unchanged/traced_early.py", start_host()
    flags = [*host.flags, "+debuggerengine", "settrace", "+debuggerrecord", "off"]
    host.start_game(str(script), launcher=False, flags=flags, env={"COVERAGE_CORE": "ctrace"})
    host.script = script
    host.go()
    host.set("late")
    is_reached = sys.version_info >= (3, 12)
    assert host.walk(*["continue"] * (1 + 2 * is_reached)) == ["late", "late"] * is_reached + ["exit"]
    assert host.output() == "True [1, 2, 3, 8, 4]\nCTracer [1, 2, 3, 4, 8]\n"
    assert ("miss lines on that thread" in str(host.all("notice"))) != is_reached
