"""Breakpoints that are compiled in do exactly what events do, and leave no mark."""

import importlib.util
import json
import marshal
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.host import GAMES
from support.programs import program

DRIVER = Path(__file__).parent.parent / "support/differential.py"
SEEDS = range(int(os.environ.get("HITSTOP_DIFFERENTIAL_SEEDS", 4)))
WAYS = [("settrace", "events"), ("settrace", "compiled")]
WAYS += [("monitoring", "events"), ("monitoring", "compiled")] * (sys.version_info >= (3, 12))
MODULES = (
    "argparse calendar configparser difflib fractions graphlib html.parser ipaddress pprint shlex textwrap"
)


def assert_all_ways_agree(seed, workload, files):
    environment = os.environ | {"PYTHONHASHSEED": "0"}
    plain = subprocess.check_output([sys.executable, workload], env=environment, text=True)
    expected = None
    for engine, placement in WAYS:
        command = [sys.executable, "-P", DRIVER, engine, str(seed), workload, *files]
        done = subprocess.run(
            command, env=environment | {"HITSTOP_PLACEMENT": placement}, capture_output=True, text=True
        )
        assert done.stderr == ""
        output, _, last = done.stdout.rstrip().rpartition("\n")
        report = json.loads(last)
        assert (output + "\n", report["faults"]) == (plain, [])
        assert (report["compiled"] > 20) == (placement == "compiled")
        expected = expected or report["seen"]
        assert len(expected) > 100
        for number, pair in enumerate(zip(expected, report["seen"], strict=False)):
            assert pair[0] == pair[1], (engine, placement, expected[max(number - 2, 0) : number])
        assert len(report["seen"]) == len(expected)


@pytest.mark.conformance
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_programs(tmp_path, seed):
    file = tmp_path / "generated.py"
    file.write_text(program(seed))
    assert_all_ways_agree(seed, file, [file])


@pytest.mark.conformance
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_standard_library_modules(seed):
    files = [importlib.util.find_spec(name).origin for name in [*MODULES.split(), "tomllib._parser"]]
    assert_all_ways_agree(seed, GAMES / "core/standard_library.py", files)


RULES = '''\
class Player:
    def hurt(self, damage=1, *, source="bat"):
        """Take damage."""
        left = 0 if damage is 5 else damage
        if source == "locals":
            return locals().keys()
        return 1 / left
'''
MIRROR = """\
import inspect, pickle, traceback
from rules import Player

hurt = Player.hurt
print(hurt.__doc__, inspect.signature(hurt), inspect.getsourcelines(hurt), Player().hurt(source="locals"))
print(pickle.loads(pickle.dumps(hurt)) is hurt, hurt.__code__.co_varnames, hurt.__code__.co_firstlineno)
try:
    Player().hurt(0)
except ZeroDivisionError:
    print(traceback.format_exc())
breakpoint()
"""


def test_a_function_with_triggers_looks_as_in_a_plain_run(start_host, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "main.py").write_text(MIRROR)
    (tmp_path / "breakpoints.txt").write_text("Player.hurt if damage > 9\nrules.py:7 hits 99\n")
    game = start_host("run", "main.py")
    assert (game.go(), game.do("breakpoints").count("(compiled)")) == ("main.py:11", 2)
    assert game.output("stderr").count("SyntaxWarning") == 1

    original = compile(RULES.replace(" is 5", " == 5"), "", "exec")
    cached = marshal.loads(next(tmp_path.glob("__pycache__/rules*.pyc")).read_bytes()[16:])
    assert max(line or 0 for *_, line in function_in(cached).co_lines()) == 7
    assert function_in(cached).co_names == function_in(original).co_names
    plain = subprocess.check_output(
        [sys.executable, tmp_path / "main.py"], env={"PYTHONBREAKPOINT": "0"}, text=True
    )
    assert game.output() == plain

    is_original = f"hurt.__code__.co_code == {function_in(cached).co_code!r}"
    assert game.value(is_original) == "False"
    game.do("delete all")
    assert game.value(is_original) == "True"


def function_in(module):
    def child(code):
        return next(each for each in code.co_consts if isinstance(each, type(module)))

    return child(child(module))


def test_breakpoints_says_which_way_each_is_placed(run):
    game = run("core/endless.py", at="update")
    assert game.set("closure")["placements"][0]["method"] == "compiled"
    for marker in ("main_loop", "generator"):
        assert game.set(marker)["placements"][0]["method"] == "compiled, and events in calls that had begun"


def test_code_that_is_not_its_files_text_goes_by_events(start_host, tmp_path):
    (tmp_path / "rules.py").write_text("def damage():\n    return 1\n")
    (tmp_path / "main.py").write_text(
        "import ast\ntree = ast.parse(open('rules.py').read().replace('1', '2'))\n"
        "exec(compile(tree, 'rules.py', 'exec'))\nprint(damage())\n"
    )
    (tmp_path / "breakpoints.txt").write_text("rules.py:2\n")
    game = start_host("run", "main.py")
    assert (game.go(), "(events)" in game.do("breakpoints")) == ("rules.py:2", True)
    assert (game.go(), game.output()) == ("exit", "2\n")


@pytest.mark.parametrize("before", ["import gc; gc.freeze()", "pass"])
def test_tracing_is_off_again_once_nothing_needs_it(run, before):
    game = run("core/endless.py", at="update")
    game.do(f"!{before}")
    game.set("closure", "if turns == 4")
    game.set("update", "if turns == 5")
    assert game.walk("next", "next", "continue", "continue")[2:] == ["closure", "update"]
    game.set("update", "log {__import__('sys').gettrace.__wrapped__()}")
    game.do("disable " + game.spec("closure"))
    game.do("delete " + game.spec("update") + " if turns == 5")
    game.send("continue &")
    if before == "pass":
        game.wait_for("log", where=lambda entry: entry["message"] == "None")
    else:  # the function could not be found, so events have to serve
        game.wait_for("log")
        assert "gc.freeze() hides" in game.do("breakpoints")


def test_a_function_with_triggers_can_be_copied_by_value(run):
    game = run("core/calls.py", at="first")
    game.set("inside", "if n > 5")
    game.do("!import pickle; constants = pickle.loads(pickle.dumps(double.__code__.co_consts))")
    assert game.value("type(double)(double.__code__.replace(co_consts=constants), {})(9)") == "18"
