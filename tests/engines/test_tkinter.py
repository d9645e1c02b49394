"""What is particular to Tkinter and turtle."""

import json
import shutil
import subprocess
import time

import pytest

from support.engines import FOLDER
from support.host import HITSTOP, PATIENCE
from support.needs import need_module
from support.screen import eventually


@pytest.fixture
def start(start_host, tmp_path):
    def start(name, screen):
        need_module("tkinter")
        shutil.copy(FOLDER / name, tmp_path)
        game = start_host("run", name, env=screen.env | {"HITSTOP_CHECKS": "all"})
        game.script = tmp_path / name
        return game

    return start


def verdict(game, *words, env=None, code=0):
    game.do("record save run.hitstop")
    command = [*HITSTOP, *words, "--json", "run.hitstop"]
    options = {"cwd": game.folder, "env": game.env | (env or {}), "timeout": PATIENCE}
    ended = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert ended.returncode == code, ended
    return json.loads(ended.stdout.splitlines()[-1])


def test_widgets_timers_and_threads_stand_still_and_replay_with_no_effect(start, screen, tmp_path):
    game = start("tk_parts.py", screen)
    game.go("tick 5")
    place = game.value("root.winfo_pointerxy(), root.winfo_pointery()")
    screen.point_at(30, 30)
    screen.do("key", "x")  # in the stop, so not even the entry hears it
    game.go("tick 2")
    assert game.value("root.winfo_pointerxy(), root.winfo_pointery()") == place
    assert game.value("canvas.bindtags()") == "('.!canvas', 'Canvas', '.', 'all')"
    game.set("typed")
    game.send("continue &")
    game.value("0")  # at a tick's end, so the stop is over
    screen.do("mousemove_relative", 1, 1, "click", 1, "key", "o", "key", "k", "key", "Return")
    assert game.landing() == "typed"
    time.sleep(1.1)  # the length of the stop
    game.do("delete all")
    game.set("rung")
    assert game.go() == "rung"
    game.do("delete all")
    assert game.value("len(fired), fired[0] > 0.99, False in listed") == "(1, True, False)"
    while "from a thread" not in game.value("heard"):
        game.go("tick")
    game.go("tick")
    assert game.value("heard") == "[(1,), 'ok', False, 'normal', 'from a thread']"
    assert (game.value("score"), game.value("name")) == ("<IntVar 7>", "<StringVar 'ok'>")

    question = "heard, fired, binding, canvas.coords(ball), canvas.itemcget(door, 'fill'), score.get()"
    tick, then = game.stop["tick"], game.value(question)
    door, ball = game.result("entities canvas")["entities"]
    assert (door["name"], door["box"], ball["name"]) == ("door 1", [10, 10, 50, 50], "oval 2")
    for name in ("picture.ps", "touched"):
        (tmp_path / name).unlink()
    game.go("tick 2")
    game.go(f"goto {tick}")
    assert (game.stop["tick"], game.value(question)) == (tick, then)
    assert "the recording does not hold" in game.error("print entry.get()")
    assert verdict(game, "replay", "--verify", env={"DISPLAY": ""})["tick"] == tick + 2
    verdict(game, "test")
    assert not (tmp_path / "picture.ps").exists() and not (tmp_path / "touched").exists()
    assert not game.all("diverged") and "hitstop:" not in game.output("stderr")

    game.seen("notice", lambda it: "the past has no picture on Tk" in it["message"])

    game.go("present")
    window = screen.window()
    screen.do("windowminimize", "--sync", window)
    screen.activate(window)
    eventually(lambda: screen.pixels(30, 30, 1, 1) == [[(255, 0, 0)]], "the door is back")
    game.do("!heard.append('lucky')")
    game.go("tick 3")
    assert "the picture differs" in str(verdict(game, "replay", "--verify", code=1))

    added = 'entry.bind("z", lambda _: letters.append("Z"))\nentry.bind("o"'
    retry(game, tick, ('entry.bind("o"', added))
    assert game.value("letters") == "['O', 'K']"


def retry(game, tick, *edits):
    for old, new in edits:
        game.script.write_text(game.script.read_text().replace(old, new))
    game.send(f"retry {tick}")
    assert game.wait_for("stopped", "error").get("tick") == tick


def notices(game):
    return " ".join(each["message"] for each in game.all("notice"))


def test_a_retry_has_the_players_fields_pairs_lambdas_and_fires_a_new_timer(start, screen):
    game = start("tk_form.py", screen)
    game.go("tick 3")
    game.send("continue &")
    game.value("0")  # at a tick's end, so the stop is over
    for row, keys in enumerate(["e", "x", "", "", "p", "", ""]):
        screen.point_at(8 if row == 3 else 150, 25 * row + 10)
        screen.do("click", 1, *(["key", keys] if keys else []))
    eventually(lambda: game.value("heard") == "['left', 'right']", "the game has heard it all")
    game.go("tick 60")
    tick, then = game.stop["tick"], game.value("state()")
    assert then == r"('Anne', 'key', 'Logx\n', '1.3', (0,), True)"

    left, right = (f'{it}.bind("<Button-1>", lambda _: heard.append("{it}"))\n' for it in ("left", "right"))
    added = "def ring():\n    rung.append(len(rung))\n    root.after(100, ring)\nroot.after(100, ring)\n"
    retry(game, tick, (left + right, right + left + added))
    assert (game.value("state()"), game.value("heard")) == (then, "['left', 'right']")
    assert int(game.value("len(rung)")) > 3
    game.go("tick")
    assert game.value("root.focus_lastfor() is secret") == "True"
    assert "Tk's .!entry2:" in notices(game) and "Tk's variable PY_VAR0:" in notices(game)
    assert "wrong one" not in notices(game)
    verdict(game, "replay", "--verify")

    retry(
        game,
        tick,
        ('append("left")', 'append("west")'),
        ("root.geometry", "root.after(1, update); root.geometry"),
    )
    assert (game.value("state()"), game.value("heard")) == (then, "['west', 'right']")
    assert "wrong one" not in notices(game) and "other timers of update" in notices(game)

    retry(game, tick, ("left, right = ", "right, left = "))
    assert "input may go to the wrong one" in notices(game)


def test_a_retry_has_what_was_typed_in_an_update_and_after_a_ticks_last_call(start, screen):
    game = start("tk_typing.py", screen)
    game.set("entered")
    game.send("continue &")
    game.wait_for_output("ready")
    screen.point_at(20, 10)
    screen.do("key", "a")
    game.wait_for_output("in mainloop")
    screen.do("key", "b", "key", "Return")
    assert game.landing() == "entered"
    game.do("delete all")
    retry(game, game.stop["tick"])
    assert game.value("entry.get()") == "'ab'"
    verdict(game, "replay", "--verify")


def test_a_turtle_frame_ends_at_update(start, bare_screen):
    game = start("tk_turtles.py", bare_screen)
    game.set("updated", "if frames == 3")
    game.go()
    tick = game.stop["tick"]
    game.go("tick 4")
    assert (game.stop["tick"], game.value("frames")) == (tick + 4, "7")
    assert game.value("snake[0]") == "<Turtle square at (7, 0), heading 0>"
    assert [group["name"] for group in game.result("entities")["entities"]] == ["snake", "turtles"]
    assert game.result("entities snake")["entities"][0]["box"] == [-13, -10, 40, 20]
    game.go(f"goto {tick + 1}")
    assert game.value("snake[0].xcor()") == "4.0"
    game.send(f"retry {tick + 4}")
    assert game.wait_for("stopped", "error").get("tick") == tick + 4
    game.go("tick 3")
    assert game.value("frames") == "10"
    game.go(f"goto {tick + 6}")
    assert (game.stop["past"], game.value("frames")) == (True, "9")
    assert not game.all("diverged") and "hitstop:" not in game.output("stderr")


def test_a_dialog_or_a_window_beside_another_engine_ends_no_tick(start, bare_screen):
    need_module("pygame")
    game = start("tk_dialog.py", bare_screen)
    game.set("asked")
    game.set("shown", "if frame == 9")
    assert (game.go(), game.stop.get("tick", 0), game.value("answer")) == ("asked", 0, "False")
    assert (game.go(), game.stop["tick"]) == ("shown", 10)
    game.go("goto 5")
    assert (game.stop["past"], game.value("answer, frame")) == (True, "(False, 4)")
    assert not game.all("diverged") and "hitstop:" not in game.output("stderr")


def test_a_launcher_replays_and_has_the_same_ticks_in_a_retry(start, bare_screen):
    need_module("pygame")
    game = start("tk_launcher.py", bare_screen)
    game.set("shown", "if frame == 5")
    game.go()
    game.do("delete all")
    game.seen("notice", lambda it: "the ticks so far were those of a Tk window" in it["message"])
    game.go("tick")
    tick, frame = game.stop["tick"], game.value("frame")
    game.go(f"goto {tick - 1}")
    game.send(f"retry {tick}")
    assert game.wait_for("stopped", "error").get("tick") == tick
    assert game.value("frame") == frame and not game.all("diverged")
