"""The same scripts against both adapters. Every difference that they meet is listed in docs/editors.md."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from benchmarks.dap_client import DEBUGPY, Refused
from support.host import PATIENCE


@pytest.fixture
def both(open_editor, monkeypatch):
    for name in ("PYDEVD_WARN_SLOW_RESOLVE_TIMEOUT", "PYDEVD_WARN_EVALUATION_TIMEOUT"):
        monkeypatch.setenv(name, str(PATIENCE))  # debugpy's warnings would count as the game's output

    def run(script):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(script, [open_editor(), open_editor(command=DEBUGPY)]))

    return run


def stop(editor, marker):
    return marker, editor.stop["reason"], [each["line"] for each in editor.frames]


def stops(editor):
    seen = []
    while (marker := editor.landing()) != "exit":
        seen.append(stop(editor, marker))
        editor.request("continue", threadId=editor.thread)
    return seen, editor.bodies("exited")


def plain(variable):
    return (
        variable.get("value", variable.get("result")),
        variable["type"],
        bool(variable["variablesReference"]),
    )


def test_steps_values_and_assignments_agree(both):
    def script(editor):
        editor.start("arena.py", ("call", {"hitCondition": "2"}), stopOnEntry=True, showReturnValue=True)
        seen = [stop(editor, editor.landing())]
        seen += [stop(editor, editor.go(command)) for command in ("continue", "stepIn", "next")]
        seen += [
            list(editor.locals()),
            plain(editor.locals()["left"]),
            editor.locals()["left"]["evaluateName"],
        ]
        seen += [plain(editor.evaluate("self.bag", context)) for context in ("hover", "watch", "repl")]
        seen += [editor.value("turn", frame=1), editor.value("damage = 2", "repl")]
        scope, frame = editor.scope()["variablesReference"], editor.frames[0]["id"]
        seen.append(plain(editor.request("setVariable", variablesReference=scope, name="left", value="50")))
        seen.append(plain(editor.request("setExpression", expression="self.reads", value="7", frameId=frame)))
        found = editor.request("completions", text="self.hu", column=8, frameId=frame)["targets"]
        seen.append([(each["label"], each["start"], each["length"]) for each in found])
        seen.append(stop(editor, editor.go("next")))
        source = {"path": str(editor.script)}
        [target] = editor.request("gotoTargets", source=source, line=editor.line("hurt"))["targets"]
        editor.request("goto", threadId=editor.thread, targetId=target["id"])
        seen += [stop(editor, editor.landing()), stop(editor, editor.go("stepOut"))]
        seen += [editor.locals()["(return) Player.hurt"]["value"], editor.request("threads"), editor.go()]
        seen[4].sort()
        return [*seen, editor.output("stdout"), editor.output("stderr"), editor.bodies("exited")]

    ours, theirs = both(script)
    assert ours == theirs


def test_breakpoints_agree(both):
    def script(editor):
        points = [
            ("call", {"hitCondition": ">= 6"}),
            ("store", {"condition": "left == 7"}),
            ("give", {"hitCondition": "% 4"}),
            ("hurt", {"logMessage": "hp {self.hp}"}),
        ]
        editor.start("arena.py", *points)
        return stops(editor), re.findall(r"hp \d+", editor.output("stdout"))

    ours, theirs = both(script)
    assert ours == theirs
    assert len(ours[0][0]) == 3


def test_an_uncaught_exception_agrees(both):
    def script(editor):
        seen = stop(editor, editor.start("errors.py", filters=["uncaught"]).landing())
        info = editor.request("exceptionInfo", threadId=editor.thread)
        return seen, info["exceptionId"], info["description"], info["breakMode"], editor.go()

    ours, theirs = both(script)
    assert ours == theirs


def test_the_configuration_and_just_my_code_agree(both):
    def script(editor):
        editor.start("values.py", "library", args=["a b"], env={"ADDED": "1"}, cwd=None).landing()
        facts = [editor.value(each) for each in ("__import__('sys').argv", "__import__('os').getcwd()")]
        return facts, editor.value("__import__('os').environ['ADDED']"), stop(editor, editor.go("stepIn"))

    ours, theirs = both(script)
    assert ours == theirs


def test_where_a_breakpoint_lands_differs(both):
    def script(editor):
        editor.start("arena.py", "comment", ("after", {"condition": "turn > 3", "hitCondition": "2"}))
        [moved, _] = editor.breakpoints[editor.script]
        turns = []
        while (marker := editor.landing()) != "exit":
            turns += [editor.value("turn")] if marker == "after" else []
            editor.request("continue", threadId=editor.thread)
        return moved["line"] - editor.line("comment"), turns

    assert both(script) == [(1, ["5"]), (-1, ["1", "4", "5"])]


def test_function_breakpoints_differ(both):
    def script(editor):
        editor.start("arena.py", functions=["hurt"]).landing()
        return editor.stop["reason"], editor.frames[0]["name"], editor.frames[0]["line"] - editor.line("hurt")

    assert both(script) == [("function breakpoint", "Player.hurt", 0), ("function breakpoint", "hurt", -2)]


def test_raised_exceptions_differ(both):
    def script(editor):
        return [marker for marker, _, _ in stops(editor.start("errors.py", filters=["raised"]))[0]]

    ours, theirs = both(script)
    assert ours == ["parse", "key", "uncaught"]
    assert theirs == ["parse", "errors.py:6", "key", "uncaught"]


def test_looking_differs(both):
    def script(editor):
        editor.start("arena.py", "last").landing()
        scopes = editor.request("scopes", frameId=editor.frames[0]["id"])["scopes"]
        bag = editor.children_of(editor.locals()["hero"])["bag"]
        with suppress(Refused):
            editor.evaluate("hero.mood", "hover")
        rows = [name for name in editor.children_of(bag) if "variables" not in name]
        return [each["name"] for each in scopes], rows, editor.value("hero.reads")

    assert both(script) == [
        (["Globals"], ["[0]", "[1]"], "0"),
        (["Locals", "Globals"], ["0", "1", "len()"], "2"),
    ]


def test_a_file_that_is_not_loaded_and_control_characters_differ(both):
    def script(editor):
        editor.start("arena.py", "hurt").landing()
        [point] = editor.set_breakpoints(editor.script.with_name("late.py"), [3])
        editor.value("print(chr(27) + '[31mred', flush=True)", "repl")
        editor.wait_for_output("red")
        return point["verified"], editor.output("stdout").strip()

    assert both(script) == [(False, "\\x1b[31mred"), (True, "\x1b[31mred")]
