"""The requests that an editor's own views and buttons use."""

import base64
import io
import shutil
import sys

import pytest

from benchmarks.dap_client import Refused
from support.dap import DAP_GAMES
from support.needs import need_module
from support.replay import read_until

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)
WAITING_GAME = """\
import ctypes, sys, time
def go():
    return True
if sys.platform == "linux" and sys.argv == ["-c"]:
    ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)  # PR_SET_PTRACER, for systems with Yama
print("running", flush=True)
while go():
    time.sleep(0.01)
"""
LARGE_AND_SLOW = """\
import os, time, pygame
screen = pygame.display.set_mode((4098, 1000))
mark = pygame.sprite.Sprite()
mark.image, mark.rect = pygame.Surface((4, 4)), pygame.Rect(4000, 900, 4, 4)
mark.image.fill("red")
marks = pygame.sprite.Group(mark)
while True:
    marks.draw(screen)
    pygame.display.flip()
    while not os.path.exists("go"):  # @wait
        time.sleep(0.01)
"""


def ask(editor, what, /, **arguments):
    return editor.request(f"hitstop/{what}", **arguments)


def press(editor, name, argument=""):
    return ask(editor, "command", name=name, argument=argument, frameId=editor.frames[0]["id"])["text"]


def image_of(picture):
    import pygame

    return pygame.image.load(io.BytesIO(base64.b64decode(picture["png"])))


def test_views_show_the_present_and_the_past(editor, tmp_path):
    need_module("pygame")
    assert ask(editor, "state")["phase"] == "none"
    shutil.copy(DAP_GAMES / "chase.py", game := tmp_path / "chase.py")
    editor.start(game, "stop")
    assert editor.landing() == "stop"
    assert editor.go("next") and len(editor.bodies("hitstop/changed")) == 1  # for the one request
    assert not [each for each in editor.messages if each.get("command") == "next" and "body" in each]
    state = ask(editor, "state")
    assert [state[it] for it in ("phase", "tick", "isPast", "hasPast")] == ["stopped", 40, False, True]

    [group] = ask(editor, "entities")["rows"]
    hero = next(it for it in ask(editor, "entities", **group["children"])["rows"] if it["name"] == "Hero")
    fields = {each["name"]: each for each in ask(editor, "entities", **hero["children"])["rows"]}
    assert (hero["detail"], fields["hp"]["detail"]) == ("at 39, 0  8×6", "10")
    assert [name for name, each in fields.items() if each["kind"] == "picture"] == ["image"]
    sprite = image_of(ask(editor, "valuePicture", **fields["image"]["children"]))
    assert (sprite.get_size(), sprite.get_at((0, 0))) == ((8, 6), RED)
    with pytest.raises(Refused, match="has no picture"):
        ask(editor, "valuePicture", **fields["rect"]["children"])

    press(editor, "history", "hp")
    press(editor, "display", "float('nan')")
    with pytest.raises(Refused, match=r"\[run\] \(command:"):
        press(editor, "history", "int(TAUNT)")
    press(editor, "goto", "30")
    editor.landing()
    after = ask(editor, "state")
    assert [after[it] for it in ("tick", "lastTick", "isPast", "hasPresent")] == [30, 40, True, True]
    assert after["moment"] != state["moment"]
    screen = image_of(picture := ask(editor, "picture"))
    assert [screen.get_at((x, 0)) for x in (28, 29)] == [BLUE, RED]
    assert "png" not in ask(editor, "picture", known=picture["digest"])
    timeline = ask(editor, "timeline")
    assert (timeline["step"], len(timeline["bars"])) == (1, 41) and all(timeline["bars"][1:40])
    assert {"kind": "stop", "tick": 40} in timeline["marks"]
    [plot], [display] = timeline["plots"], timeline["displays"]
    assert (plot["value"], plot["tick"], plot["spans"][20:22]) == ("7", 30, [[10, 10], [7, 7]])
    assert (display["value"], display["numbers"][-1]) == ("nan", None)
    ask(editor, "dropPlot", expression="hp")
    assert ask(editor, "timeline")["plots"] == []

    press(editor, "present")
    editor.landing()
    game.write_text(game.read_text().replace('"hello"', '"goodbye"'))
    assert not ask(editor, "saved", path=str(tmp_path / "other.py"))["isReloaded"]
    assert ask(editor, "saved", path=str(game))["isReloaded"]
    assert editor.value("greet()") == "'goodbye'"

    press(editor, "record save", str(recording := tmp_path / "run.hitstop"))
    assert ask(editor, "recording", path=str(recording))["isOwn"]
    assert not ask(editor, "recording", path=str(DAP_GAMES.parents[1] / "replay/samples/format-1.hitstop"))[
        "isOwn"
    ]


def test_no_press_is_lost_in_a_slow_tick_and_a_thinned_picture_leads_to_its_entity(editor, tmp_path):
    need_module("pygame")
    (game := tmp_path / "game.py").write_text(LARGE_AND_SLOW)
    editor.start(game, "wait")
    assert editor.landing() == "wait"
    editor.set_breakpoints(game, [])
    first, *others = [editor.send("hitstop/command", name="tick") for _ in range(3)]
    editor.response(first)
    assert ask(editor, "state")["phase"] == "running"
    (tmp_path / "go").touch()
    for number in others:
        editor.response(number)
    for _ in range(3):
        editor.wait_for("stopped")
    picture = ask(editor, "picture")
    assert (picture["tick"], picture["width"], picture["thinning"]) == (4, 2049, 2)
    assert image_of(picture).get_at((2000, 450)) == RED
    assert "Sprite" in ask(editor, "command", name="pick", argument="4000 900")["text"]


def test_auto_reload_is_as_debugpy_names_it(editor, tmp_path):
    (game := tmp_path / "game.py").write_text(WAITING_GAME)
    editor.launch({"program": str(game), "autoReload": {"enable": True}})
    editor.wait_for_output("running")
    game.write_text(game.read_text().replace("return True", "return False"))
    assert editor.wait_for("exited") == {"exitCode": 0}


def test_a_running_python_is_listed_and_joined_by_its_process_id(editor):
    game = editor.spawn([sys.executable, "-c", WAITING_GAME])
    read_until(game, "running")
    listed = {each["pid"]: each["command"] for each in ask(editor, "processes")["processes"]}
    assert "import ctypes" in listed[game.pid] and editor.process.pid not in listed
    if sys.version_info < (3, 14):
        with pytest.raises(Refused, match=r"needs 3\.14"):
            editor.launch({"processId": str(game.pid)}, request="attach")
    else:
        editor.launch({"processId": str(game.pid)}, request="attach")
        assert editor.wait_for("process")["systemProcessId"] == game.pid
