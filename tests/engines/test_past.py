"""Each engine's recording: the past, a replay of the file, a test, and a retry."""

import json
import subprocess

from support.editing import edit
from support.engines import GROUND, each_engine, journal
from support.host import HITSTOP, PATIENCE
from support.screen import eventually

MARK = 0xD7, 0xAF, 0xFF  # of the edge of a window that shows the past


def press_and_click(game, screen):
    game.send("continue &")
    game.value("0")  # at a tick's end, so the stop is over, which would drop the key
    for words, heard in (("keydown a", "down a"), ("mousedown 1", "press"), ("mouseup 1", "release")):
        count = game.output().count(heard)
        screen.do(*words.split())
        game.wait_for("output", where=lambda _, it=heard, count=count: game.output().count(it) > count)
    game.go("tick 2")


def verdict(game, engine, *words):
    command = [*HITSTOP, *words, "--json", "--python", engine.python, "run.hitstop"]
    ended = subprocess.run(
        command, cwd=game.folder, env=game.env, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert ended.returncode == 0, ended
    return json.loads(ended.stdout.splitlines()[-1])


@each_engine()
def test_the_past_is_exact_and_shows_in_the_window(play, screen, engine):
    game = play("hud", env={"HITSTOP_CHECKS": "all"})
    press_and_click(game, screen)
    tick, then = game.stop["tick"], game.value("journal.events, journal.travel, list(journal.steps)[-5:]")
    game.go("tick 3")
    game.go(f"goto {tick}")
    assert (game.stop["tick"], game.stop["past"]) == (tick, True)
    assert game.value("journal.events, journal.travel, list(journal.steps)[-5:]") == then
    if "past_picture" not in engine.lacks:
        eventually(lambda: screen.pixels(320, 0, 1, 1) == [[MARK]], "the window shows the past")
        assert screen.pixels(400, 400, 1, 1) == [[GROUND]]
    game.do("record save run.hitstop")
    assert verdict(game, engine, "replay", "--verify")["tick"] == tick + 3
    assert not game.all("diverged") and not game.all("error")
    assert "hitstop:" not in game.output("stderr")


@each_engine(having="retry")
def test_edited_code_gets_the_input_and_then_the_player(play, screen, engine):
    game = play()
    press_and_click(game, screen)
    screen.do("keyup", "a")
    tick, heard = game.stop["tick"], journal(game, "events")
    edit(game.folder / "journal.py", "    events.append(event)\n", "    events.append(event.upper())\n")
    game.send(f"retry {tick}")
    arrival = game.wait_for("stopped", "error")
    assert arrival.get("tick") == tick and not arrival.get("past"), arrival
    assert journal(game, "events") == [it.upper() for it in heard]
    game.send("continue &")
    screen.point_at(320, 240)
    game.go("tick 3")
    press_and_click(game, screen)
    assert journal(game, "events")[len(heard) :] == ["UP A", "DOWN A", "PRESS", "RELEASE"]
    assert min(journal(game, "steps")) >= 0
    assert "hitstop:" not in game.output("stderr")
