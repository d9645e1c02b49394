import re

import pytest

from support.host import GAMES
from support.needs import need_module

PLACES = [
    *("main", "thread", "bare_thread", "c_callback", "tk_callback", "finalizer"),
    *("dropped_task", "kept_task", "awaited_task", "task_group", "loop_callback"),
]


@pytest.mark.parametrize("place", PLACES)
def test_an_uncaught_error_stops_once_at_the_raise_and_then_fails_as_in_a_plain_run(run, play, place):
    if place == "tk_callback":
        need_module("_tkinter")
    host = run("logs/uncaught.py", place)
    assert host.go() == "raise"
    assert (host.stop["reason"], host.stop["uncaught"], host.value("secret")) == ("error", True, "42")
    assert re.search(r"ValueError: boom.*\ncaused by KeyError: 'key' at uncaught.py", host.stop["message"])
    assert "direct cause" in host.stop["traceback"]
    assert host.go() == "exit"
    plain = play("uncaught.py", place)
    assert (host.seen("exited")["code"], host.output()) == (plain.returncode, plain.stdout)
    assert host.output("stderr").count("ValueError: boom") == plain.stderr.count("ValueError: boom")


def test_a_failed_task_that_the_game_keeps_stops_it_while_it_runs(run):
    host = run("logs/uncaught.py", "kept_task_in_an_endless_game")
    assert host.go() == "raise"
    assert "nothing has awaited this task" in host.stop["message"]
    assert host.value("__exception__.__cause__") == "KeyError('key')"


@pytest.mark.parametrize("place", ["handled_task", "exits"])
def test_a_handled_error_and_system_exit_are_no_stops(run, place):
    assert run("logs/uncaught.py", place).stops() == []


def test_uncaught_errors_can_be_let_pass(run):
    host = run("logs/uncaught.py", "main")
    assert host.do("uncatch uncaught") == "the game stops on no exception"
    assert host.stops() == []


def test_catching_all_stops_once_for_each_raise_and_not_at_the_end_of_an_iteration(debug):
    host = debug("logs/raised.py")
    host.do("catch *")
    assert host.go() == "missing"
    assert (host.stop["message"], host.value("key")) == ("KeyError: 'a'", "'a'")
    assert host.stops() == ["missing", "library"]


@pytest.mark.parametrize(
    ("name", "stops"),
    [
        ("LookupError", ["missing", "missing"]),
        ("json.JSONDecodeError", ["library"]),
        ("other.JSONDecodeError", []),
        ("StopIteration", ["next"]),
    ],
)
def test_catching_a_type(run, name, stops):
    host = run("logs/raised.py")
    host.do(f"catch {name}")
    assert host.stops() == stops


def test_catching_can_start_and_end_while_the_game_is_stopped(debug):
    host = debug("logs/raised.py", at="call")
    host.do("catch KeyError")
    assert host.go() == "missing"
    host.do("uncatch KeyError")
    assert host.stops() == []


def test_an_error_in_a_breakpoints_condition_is_not_caught(debug):
    host = debug("logs/raised.py")
    host.do("catch ZeroDivisionError")
    host.set("missing", "if 1 / 0")
    assert (host.go(), host.stop["reason"]) == ("missing", "breakpoint")


def test_a_catch_holds_for_a_game_that_joins_later(start_host):
    host = start_host()
    host.do("catch KeyError")
    host.start_game(GAMES / "logs/raised.py")
    assert host.go() == "missing"


def test_bad_types_are_refused(start_host):
    host = start_host()
    assert "not the name of a type" in host.error("catch Key-Error")
    assert "not being caught" in host.error("uncatch KeyError")
