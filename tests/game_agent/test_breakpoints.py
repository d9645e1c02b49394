"""When breakpoints stop, on every engine."""

import pytest


@pytest.mark.parametrize(
    "landings",
    [
        {"plain_def": "plain_body", "decorator": "decorated_body", "drain_def": "drain_body"},
        {"above": "plain_body", "parameter": "decorated_body", "brief": "brief"},
    ],
)
def test_a_def_line_stops_once_on_every_call(debug, landings):
    game = debug("core/definitions.py")
    for marker in landings:
        game.set(marker)
    assert game.stops() == [*landings.values()] * 2


def test_two_breakpoints_on_the_calls_of_a_function_that_starts_with_a_loop(debug):
    game = debug("core/definitions.py")
    game.set("drain_def", "log called")
    game.do("break drain")
    assert (game.stops(), game.logs()) == (["drain_body"] * 2, ["called"] * 2)


def test_functions_by_name_and_a_class_line(debug):
    game = debug("core/definitions.py")
    game.set("class")
    for name in ("Player.jump", "definitions.decorated", "drain"):
        game.do(f"break {name}")
    assert game.stops() == ["class", *["decorated_body", "drain_body", "jump_body"] * 2]


def test_any_line_of_a_statement_moves_to_it_and_says_so(debug):
    game = debug("core/wrapped.py")
    for marker in ("comment", "sum_middle", "sum_end", "if_end"):
        game.set(marker)
    game.do(f"break wrapped.py:{game.line('comment') + 1}")
    assert game.stops() == ["sum", "if", "sum", "if"]
    moved = f"{game.spec('sum_end')} moved to the statement at line {game.line('sum')}"
    assert moved in [notice["message"] for notice in game.all("notice")]


def test_one_stop_each_time_that_a_statement_runs(debug):
    game = debug("core/wrapped.py")
    for marker in ("with", "comprehension", "return", "finally", "for", "one_line_loop"):
        game.set(marker)
    stops = game.stops()
    first_call = ["with", "comprehension", "finally", *["for"] * 3, *["one_line_loop"] * 4]
    assert stops == [*first_call, "with", "comprehension", "return", "finally"]


def test_a_pending_breakpoint_says_why_and_names_the_nearest(debug):
    game = debug("core/calls.py", at="call")
    assert "no loaded file matches cals.py; the nearest is calls.py" in game.do("break cals.py:3")
    assert "no loaded function is named duble; the nearest is double" in game.do("break duble")
    assert "calls.py has only 14 lines" in game.do("break calls.py:99")
    assert game.go() == "exit"


def test_conditions_hit_counts_and_logs(debug):
    game = debug("core/counting.py")
    game.set("hit", "if n % 2 hits 4")
    game.set("hit", "if n < 2 log {kind!r} {n:02} {{n}} {missing}")
    assert [(game.go(), game.value("n")) for _ in range(2)] == [("hit", "7"), ("hit", "9")]
    assert game.go() == "exit"
    assert game.logs() == [f"'bat' 0{n} {{n}} <NameError: name 'missing' is not defined>" for n in range(2)]


def test_a_condition_can_use_locals_in_a_comprehension(debug):
    game = debug("core/counting.py")
    game.set("hit", "if any(n == k for k in (4, 20))")
    assert (game.go(), game.value("n"), game.go()) == ("hit", "4", "exit")


def test_a_condition_that_raises_stops_once_and_says_why(debug):
    game = debug("core/counting.py")
    game.set("hit", "if n == 9 or hp < 0")
    assert (game.go(), game.value("n")) == ("hit", "0")
    assert "NameError: name 'hp' is not defined" in game.stop["message"]
    assert (game.go(), game.value("n"), game.go()) == ("hit", "9", "exit")


@pytest.mark.parametrize(("clause", "arguments"), [("", ["0", "1"]), ("hits 2", ["1"])])
def test_calls_made_by_conditions_and_the_prompt_are_no_hits(debug, clause, arguments):
    game = debug("core/counting.py")
    game.set("bonus", clause)
    game.set("hit", "if bonus(n) and n == 9")
    assert (game.go(), game.value("bonus(3)")) == ("hit", "False")
    assert [game.value("n") for _ in iter(game.go, "exit")] == arguments


@pytest.mark.parametrize("marker", ["main_loop", "thread", "generator", "closure", "update"])
def test_a_live_edit_reaches(debug, marker):
    game = debug("core/endless.py")
    game.send("continue &")
    game.wait_for_output("started")
    (game.folder / "breakpoints.txt").write_text(game.spec(marker))
    assert [game.landing(), game.go()] == [marker, marker]
    game.do("delete all")
    game.do("!running = False")
    assert game.go() == "exit"


def test_a_breakpoint_returns_to_a_running_frame(debug):
    game = debug("core/endless.py")
    game.set("main_loop")
    assert game.go() == "main_loop"
    game.do("disable")
    game.set("update")
    assert game.walk("continue", "continue") == ["update", "update"]
    game.do("enable")
    game.set("main_loop", "if turns == 5")
    assert game.walk(*["continue"] * 4) == ["update", "update", "update", "main_loop"]


def test_the_builtin_breakpoint(debug):
    game = debug("core/builtin_breakpoint.py")
    assert (game.go(), game.stop["reason"]) == ("call", "breakpoint")
    game.do("!hp = 5")
    assert game.walk("next", "continue") == ["next", "exit"]
    assert game.output() == "5\n"


def test_the_builtin_breakpoint_can_be_switched_off_as_usual(run):
    assert run("core/builtin_breakpoint.py", env={"PYTHONBREAKPOINT": "0"}).stops() == []


def test_a_thread_that_threading_did_not_start(debug):
    game = debug("core/raw_thread.py")
    game.set("work")
    assert game.stops() == ["work"]


@pytest.mark.parametrize("trouble", ["recursion", "interrupt"])
def test_breakpoints_outlive_a_caught(debug, trouble):
    game = debug("core/survivor.py", trouble)
    game.set("dive", "if False")
    game.set("spin", "if False")
    game.set("caught")
    game.set("after")
    assert game.stops() == ["caught", "after"] * 5
    assert game.output("stderr") == ""
