"""Looking at values, and changing them."""

import pytest


def children(game, expression):
    return {child["name"]: child["value"] for child in game.result(f"expand {expression}")["children"]}


def test_an_edit_holds_in_callers_closures_and_globals(debug):
    game = debug("core/variables.py", at="inner")
    game.do("!speed, lives, GRAVITY = 6, 1, 12")
    game.do("up")
    game.do("!score += 10")
    game.do("down")
    assert game.value("[speed * k for k in (lives, 2)]") == "[6, 12]"
    assert game.walk("next", "continue") == ["outer", "exit"]
    assert game.output() == "inner 6 1 12\nouter 11\n"


def test_a_made_up_name_lasts_for_the_stop_and_never_reaches_the_game(run):
    game = run("core/variables.py", at="inner")
    game.do("!import math; root = math.sqrt(speed - 1)")
    assert game.value("root, 'root' in globals()") == "(2.0, False)"
    game.go("next")
    assert "NameError" in game.error("print root")


def test_private_names_mean_what_they_do_in_the_method(debug):
    game = debug("core/variables.py")
    game.set("private", "if self.__mass == 2")
    assert (game.go(), game.value("self.__mass")) == ("private", "2")


def test_errors_in_an_expression_are_answers(run):
    game = run("core/variables.py", at="inner")
    assert game.error("print 1 / 0") == "ZeroDivisionError: division by zero"
    assert game.error("print 1 +").startswith("SyntaxError")
    assert game.error("!raise SystemExit(3)") == "SystemExit: 3"
    assert game.go() == "exit"


def test_hostile_values_show_at_once_and_run_nothing(debug):
    game = debug("core/hostile.py", at="look")
    shown = {child["name"]: child["value"] for child in game.result("locals")["children"]}
    assert shown["raises"] == "<Raises: its repr raised ValueError: no repr>"
    assert shown["spins"] == "<Spins: its repr did not finish>"
    assert shown["blocks"] == "<Blocks: its repr did not finish>"
    assert shown["cycle"] == "[1, [...]]"
    assert shown["huge"] == "<int of 33220 bits>"
    assert max(map(len, shown.values())) <= 120
    assert children(game, "sly") == {"name": "'sly'", "hp": "7", "speed": "3", "loot": "<property>"}
    page = game.result("expand crowd @299998")
    assert (page["total"], [child["name"] for child in page["children"]]) == (300_000, ["299998", "299999"])
    assert game.value("effects") == "[]"
    assert (game.value("sly.loot"), game.value("effects")) == ("[1, 2]", "['property']")


def test_what_was_inspected_is_freed_as_in_a_plain_run(debug):
    game = debug("core/lifetimes.py", at="made")
    assert (game.go("next"), game.value("bullet"), children(game, "bullet")["name"]) == (
        "look",
        "Bullet(first)",
        "'first'",
    )
    assert game.go() == "exit"
    assert game.output() == "flying\nfreed first\nfreed second\nafter\nend\n"


@pytest.mark.wine_lacks("numpy aborts on import")
def test_native_objects_describe_themselves(run):
    game = run("core/natives.py", at="look")
    assert children(game, "rect").items() >= {"x": "1", "height": "4", "center": "(2, 4)"}.items()
    assert children(game, "vector") == {"x": "3.0", "y": "4.0", "length": "5.0"}
    assert children(game, "surface")["size"] == "(4, 2)"
    assert children(game, "grid").items() >= {"shape": "(2, 3)", "[1]": "array([3, 4, 5])"}.items()


def test_the_callstack_is_a_tree(run):
    game = run("core/calls.py", at="returning")
    assert game.do("where full").splitlines()[:5] == [
        f"> #0 double at calls.py:{game.line('returning')}",
        "     ├─ n = 1",
        "     └─ twice = 2",
        f"  #1 play at calls.py:{game.line('call')}",
        "     └─ score = 1",
    ]


def test_a_running_game_answers_in_main(debug):
    game = debug("core/endless.py")
    game.send("continue &")
    game.wait_for_output("started")
    assert game.value("running") == "True"
    game.do("!running = False")
    assert game.seen("exited")["code"] == 0


def test_a_stuck_game_answers_too(run):
    game = run("core/stuck.py")
    game.send("continue &")
    game.wait_for_output("loading")
    assert game.value("load.__name__") == "'load'"


def test_ctrl_c_cancels_an_endless_evaluation_and_the_stop_goes_on(debug):
    game = debug("core/calls.py", at="call")
    game.send("print [print('looping') if not n else 0 for n in range(1)] and any(0 for _ in iter(int, 1))")
    game.wait_for_output("looping")
    game.interrupt()
    assert game.wait_for("error")["message"] == "cancelled"
    assert (game.value("score"), game.go("next")) == ("1", "after_call")
