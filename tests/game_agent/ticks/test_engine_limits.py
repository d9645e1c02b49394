"""Each engine's limits are said once, when the game meets them."""

import ast
import os
import struct

import pytest

from support.needs import need_module
from support.screen import eventually

DEEDS = {
    "pieces": "counts as one tick",
    "accent": "the overlay's font is ASCII",
    "scaled": "follows the Renderer's scale",
    "second_window": "the game draws several windows",
}

SDLS_FOCUS = "__import__('inspect').unwrap(pygame.key.get_focused)()"


def notices(game):
    return [notice["message"] for notice in game.all("notice")]


def test_pygame(run, bare_screen):
    game = run("limits/windows.py", env=bare_screen.env)
    game.go("tick 3")
    assert notices(game) == []
    for count, (deed, words) in enumerate(DEEDS.items(), 1):
        game.do(f"!deed = {deed}")
        game.go("tick 8")
        assert len(notices(game)) == count and words in notices(game)[-1]
    game.do("!deed = blocked; crowd()")
    game.do("minimap")
    game.send("continue &")
    game.wait_for_output("blocked")
    game.go("pause")
    game.seen("notice", lambda notice: "the window does not answer" in notice["message"])
    assert "the minimap holds 10,000 boxes" in notices(game)[-2]
    assert len(notices(game)) == len(DEEDS) + 2


def test_a_pygame_window_keeps_its_focus_until_the_user_is_back(run, screen):
    game = run("limits/focus.py", env=screen.env)
    eventually(lambda: game.go("tick 3") and game.value("has_focus") == "True", "it has the focus")
    window = screen.window()
    screen.open_terminal()
    eventually(lambda: game.value(SDLS_FOCUS) == "False", "SDL has lost it")
    game.go("tick 3")
    assert game.value("has_focus") == "True"
    screen.activate(window)
    eventually(lambda: game.value(SDLS_FOCUS) == "True", "SDL has it again")
    game.go("tick 3")
    game.send("continue &")
    game.value("0")  # at a tick's end, so the game is running
    screen.open_terminal()
    eventually(lambda: game.value("has_focus") == "False", "a running game loses it")


def test_pyglet_tells_only_a_joysticks_net_changes_and_turns_its_boxes(run, bare_screen, tmp_path):
    need_module("pyglet")
    os.mkfifo(tmp_path / "pad")
    game = run("limits/pads.py", "pad", env=bare_screen.env)
    game.go("tick 2")

    def move(*changes):
        """Each is an input_event of the kernel's, and then the one that ends a report."""
        with open(tmp_path / "pad", "wb") as pad:
            pad.write(b"".join(struct.pack("llHHi" * 2, 0, 0, 1, *each, 0, 0, 0, 0, 0) for each in changes))

    lines = game.output().count("\n")  # it prints one in each turn of its loop
    game.send("continue &")
    game.wait_for("output", where=lambda _: game.output().count("\n") > lines + 2)  # the stop is behind it
    move((0, 1), (1, 1), (1, 0))
    game.wait_for_output("['down 0', 'down 1', 'up 1']")
    game.go("pause")
    game.do("!heard.clear()")
    move((0, 0), *[(1, 1), (1, 0), (2, 1), (2, 0)] * 30, (3, 10), (3, 75), (1, 1))
    game.go("tick 3")
    assert ast.literal_eval(game.value("heard")) == ["up 0", "down 1", "x 0.5"]
    boxes = sorted(each["box"] for each in game.result("minimap")["boxes"])
    assert boxes == [pytest.approx([100, 60, 10, 40]), pytest.approx([200, 200, 10, 80])]
    assert notices(game) == []


def test_arcade_turns_its_boxes(run, bare_screen):
    need_module("arcade")
    game = run("engines/in_arcade.py", env=bare_screen.env)
    game.go("tick 2")
    (crate,) = game.result(f"entities {game.result('entities')['entities'][0]['name']}")["entities"]
    game.do(f"!it = {crate['expression']}; it.position, it.size, it.angle = (100, 100), (40, 10), 90")
    assert [each["box"] for each in game.result("minimap")["boxes"]] == [pytest.approx([95, 80, 10, 40])]


def test_panda3d_keeps_a_sound_out_of_reach_and_names_the_overlay_in_a_screenshot(run, bare_screen):
    need_module("panda3d")
    game = run("limits/panda.py", env=bare_screen.env | {"ALSOFT_DRIVERS": "null"})
    game.walk("tick 3", "tick 3")
    assert (game.value("is_playing"), notices(game)) == ("True", [])
    game.do("!game.screenshot(); game.screenshot()")
    assert notices(game) == ["in Panda3D the game's own screenshots hold the overlay"]


def test_panda3d_without_show_base(run, bare_screen):
    need_module("panda3d")
    game = run("limits/panda.py", "bare", env=bare_screen.env)
    assert (game.go(), game.seen("exited")["code"]) == ("exit", 0)
    limit, ending = sorted(notices(game), key=lambda it: "recorded" in it)
    assert "has no ShowBase" in limit and "a Panda3D window without ShowBase is not recorded" in ending


def test_a_resize_waits_while_the_stopped_game_holds_the_windows_pixels(start_host, screen, tmp_path):
    (tmp_path / "game.py").write_text(
        "import pygame\n"
        "screen = pygame.display.set_mode((200, 150), pygame.RESIZABLE)\n"
        "pygame.event.get()\n"
        "pixels = pygame.PixelArray(screen)\n"
        "breakpoint()\n"
        "pixels[:] = 7\n"
        "print(screen.get_size())\n"
        "pixels.close()\n"
        "while screen.get_width() == 200:\n"
        "    pygame.event.wait()\n"
        "print(screen.get_size())\n"
    )
    game = start_host("run", "game.py", env=screen.env)
    game.go()
    screen.do("windowsize", "--sync", screen.window(), 640, 480)
    assert (game.go(), game.output()) == ("exit", "(200, 150)\n(640, 480)\n")
    assert "holds the pixels of its resizable window" in notices(game)[0]


PANDA_ON_COCOA = """\
import threading
from hitstop.game_agent.engines.registry import engines
engines.services.is_main_only = True
from direct.showbase.ShowBase import ShowBase
from panda3d.core import loadPrcFileData
loadPrcFileData("", "audio-library-name null\\nmodel-cache-dir")
ShowBase(windowType="none")
def work():
    breakpoint()
    pass
(worker := threading.Thread(target=work)).start()
worker.join()
work()
"""


def test_under_cocoas_rule_only_the_main_thread_renders_in_panda3d(start_host, tmp_path):
    need_module("panda3d")
    (tmp_path / "game.py").write_text(PANDA_ON_COCOA)
    game = start_host("run", "game.py")
    game.go()
    for name in ("renderFrame", "open_windows"):
        assert "only the main thread may call the window" in game.error(f"print base.graphicsEngine.{name}()")
    game.go()
    assert game.value("base.graphicsEngine.open_windows()") == "None"
