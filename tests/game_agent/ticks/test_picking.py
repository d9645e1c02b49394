"""From the screen to the code."""

import pytest

from support.host import GAMES
from support.needs import need_module
from support.screen import eventually

BLUE = (0, 0, 255)


def picked(game, x, y):
    """The entity's name, and the markers of the lines that drew it and drew over it."""
    answer = game.result(f"pick {x} {y}")
    names = {game.line(each): each for each in ("ground", "named", "crowd", "ghost", "hud", "line")}
    lines = answer.get("line"), answer.get("covered_by", {}).get("line")
    return answer["entity"] and answer["entity"]["name"], *map(names.get, lines)


@pytest.mark.parametrize(("zoom", "boxes"), [(1, "off"), (2, "on")])
def test_pick_follows_the_camera_whichever_way_a_thing_is_drawn(run, zoom, boxes):
    game = run("screen/scrolling.py", *["scaled"] * (zoom > 1))
    game.do(f"boxes {boxes}")
    game.go("tick 5")  # the last frame's camera is at 1012
    expected = {
        (38, 20): ("Thing under", "named", None),  # through the ring's hole
        (29, 20): ("Thing over", "named", None),
        (60, 20): ("Thing twin", "named", None),
        (60, 12): ("Thing twin", "named", "line"),
        (60, 70): ("Thing crowd1", "crowd", None),
        (125, 70): ("Ghost", "ghost", None),
        (175, 20): ("Thing heart", "hud", None),
        (150, 40): (None, None, "ground"),
    }
    assert {at: picked(game, at[0] * zoom, at[1] * zoom) for at in expected} == expected
    assert game.do(f"pick {60 * zoom} {20 * zoom}").startswith(
        "<Thing at 1070, 10 name='twin', hp=3, hitbox="
    )
    assert game.value("_ is named[2]") == "True"
    assert "no window shows this stop" in game.error("pick")

    game.go("goto 1")  # at 1000
    assert picked(game, 65 * zoom, 70 * zoom) == (None, None, "ground")
    assert picked(game, 75 * zoom, 70 * zoom) == ("Thing crowd1", "crowd", None)
    game.go("goto 0")
    assert "has not finished a frame" in game.error("pick 1 1")
    assert "usage: pick [X Y]" in game.error("pick here")


def test_with_no_recording_pick_needs_boxes(start_host):
    game = start_host("run", "--no-record", GAMES / "screen/scrolling.py")
    game.go("tick 2")
    assert "`boxes on`" in game.error("pick 75 20")
    game.do("boxes on")
    game.go("tick 2")
    assert game.result("pick 75 20")["entity"]["name"] == "Thing twin"


def edges(screen, y, start, length):
    """Where the colour changes along a row."""
    row = screen.pixels(start, y, length, 1)[0]
    return [start + x for x in range(1, length) if row[x] != row[x - 1]]


def click(screen, x, y, *keys):
    screen.point_at(x, y)
    screen.do(*(word for key in keys for word in ("keydown", key)), "click", 1)
    screen.do(*(word for key in keys for word in ("keyup", key)), "sleep", 0)


def test_boxes_and_clicks_in_the_window_now_and_in_the_past(run, screen):
    game = run("screen/scrolling.py", env=screen.env | {"HITSTOP_CHECKS": "all"})
    game.go("tick 10")  # the camera rests at 1024, so `twin` is at 46
    window = screen.window()

    def comes_to_show(expected):
        return eventually(lambda: game.go("tick") and edges(screen, 20, 40, 30) == expected, expected)

    comes_to_show([46, 66])
    game.do("boxes on")
    comes_to_show([46, 47, 65, 66])
    game.do("boxes on hitbox")
    comes_to_show([46, 50, 51, 61, 62, 66])
    assert game.value("screen.get_at((50, 20))[:3]") == str(BLUE)

    screen.open_terminal()
    game.send("pick")
    game.wait_for("notice", where=lambda event: "click on an entity" in event["message"])
    screen.do("mousemove", "--window", window, 55, 20, "click", 1)  # which also gives it the focus
    assert game.wait_for("result")["entity"]["name"] == "Thing twin"
    assert game.result("pick")["entity"]["name"] == "Thing twin"

    game.go("goto 8")  # at 1021
    eventually(lambda: edges(screen, 20, 42, 30) == [49, 53, 54, 64, 65, 69], "the past has its boxes")
    click(screen, 68, 20, "ctrl")
    assert game.wait_for("picked")["entity"]["name"] == "Thing twin"
    game.go("present")
    game.do("boxes off")
    comes_to_show([46, 66])
    assert game.go("goto end") != "exit" and not game.all("diverged")


@pytest.mark.parametrize("way", ["pyglet", "arcade", "panda3d"])
def test_each_engine_with_its_camera(run, screen, way):
    need_module(way)
    game = run("screen/engines.py", way, env=screen.env)
    game.go("tick 3")
    screen.window()
    found = game.result("pick 100 60")
    assert game.value("_ == square") == "True"
    assert way == "panda3d" or " at " in found["value"].split("\n")[0]
    assert found.get("line") == (None if way == "panda3d" else game.line(way))
    assert ("draws into a texture" in found["value"]) == (way == "arcade")
    game.do("boxes on")
    eventually(lambda: game.go("tick") and edges(screen, 60, 70, 60) == [80, 81, 119, 120], "it is outlined")
    assert screen.pixels(100, 60, 1, 1) == [[BLUE]]
    assert game.result("pick 125 60")["entity"] is None
    click(screen, 100, 60, "ctrl")
    assert game.wait_for("picked")["entity"] == found["entity"]
    assert game.result("pick")["entity"] == found["entity"]


def test_the_overlay_shows_on_an_opengl_display_and_leaves_its_state_alone(run, screen):
    game = run("screen/opengl.py", env=screen.env)
    game.go("tick")
    screen.window()

    def colors():
        assert game.go("tick") != "exit" and game.stop["reason"] == "tick"
        return {each for row in screen.pixels(0, 0, 60, 40) for each in row}

    eventually(lambda: {BLUE, (16, 16, 24)} < colors(), "the row is drawn over the picture")
    assert screen.pixels(0, 60, 60, 1) == [[BLUE] * 60]


def test_previews_of_sprites_and_keys(start_host, tmp_path):
    (tmp_path / "game.py").write_text("""
import pygame
class Enemy(pygame.sprite.Sprite):
    def __init__(self):
        super().__init__()
        self.path, self.hp, self.rect = [1], 3, pygame.Rect(5, 6, 7, 8)
class Named(Enemy):
    def __repr__(self): return "mine"
class Counting(pygame.sprite.Sprite):
    reads = 0
    @property
    def rect(self):
        self.reads += 1
pygame.display.init()
keys, counting = pygame.key.get_pressed(), Counting()
single, empty = pygame.sprite.GroupSingle(Enemy()), pygame.sprite.GroupSingle()
keys = type(keys)(code in (pygame.KSCAN_A, pygame.KSCAN_LEFT) for code in range(512))
breakpoint()
""")
    game = start_host("run", "game.py")
    game.go()
    assert game.value("Enemy()") == "<Enemy at 5, 6 hp=3, path=[1]>"
    assert game.value("[Enemy(), Named()]") == "[<Enemy at 5, 6>, mine]"
    assert (game.value("counting"), game.value("counting.reads")) == ("<Counting>", "0")
    assert game.do("entities single").startswith("Enemy at 5, 6") and "empty (0)" in game.do("entities")
    assert game.value("keys") == "<keys down: a, left>"
    assert game.value("pygame.key.get_pressed()") == "<keys down: none>"
