"""Where steps land, on every engine."""

import subprocess
import sys

import pytest

from support.host import GAMES
from support.screen import eventually


def test_next_steps_over_a_call_and_finish_returns_to_its_line(debug):
    game = debug("core/calls.py", at="call")
    assert game.go("next") == "after_call"
    assert game.stop["returned"] == [{"function": "double", "value": "2"}]
    assert game.walk("next", "finish") == ["last_line", "caller"]
    assert game.stop["returned"] == [{"function": "play", "value": "3"}]
    assert game.walk("next", "next") == ["end", "exit"]


def test_step_enters_a_call_and_next_leaves_it(debug):
    game = debug("core/calls.py", at="call")
    assert game.walk("step", "next", "next") == ["inside", "returning", "after_call"]
    assert game.stop["reason"] == "step"


def test_a_step_from_the_hold_lands_on_the_first_line(debug):
    assert debug("core/calls.py").go("step") == "calls.py:1"


def test_a_step_onto_a_breakpoint_is_one_stop(debug):
    game = debug("core/calls.py", at="first")
    game.set("call")
    game.set("inside")
    assert (game.go("next"), game.stop["reason"]) == ("call", "breakpoint")
    assert game.walk("next", "continue") == ["inside", "exit"]


def test_each_statement_is_one_step(debug):
    game = debug("core/wrapped.py", at="sum")
    expected = ["with", "if", "try", "comprehension", "maybe", "finally", "for", "body", "for", "body", "for"]
    assert game.walk(*["next"] * len(expected)) == expected


def test_next_stays_in_its_own_frame_of_a_recursion(debug):
    game = debug("core/resumable.py", at="recurse")
    assert (game.go("next"), game.value("depth")) == ("unwound", "3")


def test_next_over_a_yield_and_an_await(debug):
    game = debug("core/resumable.py", at="yield")
    assert game.go("next") == "resumed"
    assert game.walk("finish", "next") == ["consumer", "consumed"]
    game.set("await")
    assert game.walk("continue", "next") == ["await", "awake"]
    assert "other task" in game.output()


def test_a_step_follows_an_exception_to_its_handler(debug):
    game = debug("core/failing_step.py")
    for command in ("next", "step", "finish"):
        game.set("raise")
        assert game.go() == "raise"
        game.do("delete all")
        assert game.walk(command, "next") == ["except", "handler"], command


def test_steps_stay_out_of_libraries(debug):
    game = debug("core/library.py", at="dumps")
    assert game.walk("step", "step", "finish", "step") == ["loads", "hook", "loads", "loaded"]


def test_step_library_enters_one(debug):
    game = debug("core/library.py", at="dumps")
    game.go("step library")
    assert game.stop["function"] == "dumps"
    assert game.go("finish") == "dumps"


def test_a_breakpoint_in_a_library_stops_and_steps_there(debug):
    game = debug("core/library.py")
    game.do("break json.loads")
    game.walk("continue", "next")
    assert (game.stop["function"], game.stop["reason"]) == ("loads", "step")


def test_next_in_a_chosen_caller(debug):
    game = debug("core/calls.py", at="inside")
    game.do("up")
    assert game.go("next") == "after_call"


def test_until(debug):
    game = debug("core/calls.py", at="first")
    assert game.go(f"until {game.line('returning')}") == "returning"
    assert game.go("finish") == "call"
    assert game.go(f"until {game.line('last_line')}") == "last_line"
    assert game.go(f"until {game.line('first')}") == "end"  # the call returned first


def test_jump_moves_without_running(debug):
    game = debug("core/calls.py")
    game.set("call")
    game.set("after_call")
    assert game.walk("continue", f"jump {game.line('after_call')}") == ["call", "after_call"]
    assert "is not in play" in game.error(f"jump {game.line('inside')}")
    assert game.go() == "exit"
    assert game.output() == "2\ndone\n"


def test_jump_back_keeps_an_edit(debug):
    game = debug("core/calls.py", at="last_line")
    game.do("!score = 10")
    assert game.walk(f"jump {game.line('call')}", "next", "continue") == ["call", "after_call", "exit"]
    assert game.output() == "21\ndone\n"


def test_pause_in_a_loop_with_no_calls(debug):
    game = debug("core/spin.py")
    game.send("continue &")
    game.wait_for_output("spinning")
    assert game.walk("pause", "next") == ["spin", "spin"]
    game.send("continue &")
    assert (game.go("pause"), game.stop["reason"]) == ("spin", "pause")


def test_pause_shows_where_a_game_is_stuck(debug):
    game = debug("core/stuck.py")
    game.send("continue &")
    game.wait_for_output("loading")
    assert (game.go("pause"), game.value("level")) == ("wait", "'cave'")


def test_a_stop_halts_the_other_threads(debug):
    game = debug("core/threads.py", at="play")
    frames = "__import__('sys')._current_frames().values()"
    in_heart = f"any(frame.f_code is heart.__code__ for frame in {frames})"
    eventually(lambda: game.value(in_heart) == "False", "the other thread has come to its next line")
    before = game.value("beats")
    assert game.value("__import__('time').sleep(0.05) or beats") == before
    assert [thread["name"] for thread in game.result("threads")["threads"]] == ["MainThread", "heart"]
    game.do("thread 2")
    game.go("next")
    assert (game.stop["function"], game.stop["thread"]) == ("heart", 2)


@pytest.mark.parametrize("name", ["wrapped", "resumable", "lifetimes", "definitions"])
def test_stepping_through_a_program_leaves_its_output_alone(debug, name):
    plain = subprocess.run([sys.executable, GAMES / f"core/{name}.py"], capture_output=True, text=True)
    game = debug(f"core/{name}.py")
    steps = len(list(iter(lambda: game.go("step"), "exit")))
    assert steps > 10
    assert (game.output(), game.output("stderr")) == (plain.stdout, plain.stderr)


def test_finish_in_an_engines_callback_stops_in_the_next_tick(debug):
    game = debug("core/engine_loop.py")
    game.set("update", "hits only 2")
    assert game.walk("continue", "finish") == ["update", "update"]
    assert (game.stop["reason"], game.stop["tick"]) == ("step", 2)
