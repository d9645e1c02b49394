"""What is particular to raylib: cffi's values, and native code that reads input, time and chance."""

import shutil
import struct
import zlib

import pytest

from support.apart import picture_of, replayed
from support.engines import FOLDER, python_apart
from support.replay import write_game
from support.screen import eventually

pytestmark = pytest.mark.apart


def white_png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head, pixels = struct.pack(">2I5B", 1, 1, 8, 0, 0, 0, 0), zlib.compress(b"\0\xff")
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


@pytest.fixture
def game(screen, start_host, tmp_path):
    (tmp_path / "tile.png").write_bytes(white_png())
    (tmp_path / "level.txt").write_text("one")
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "cave").touch()
    script = shutil.copy(FOLDER / "raylib_tour.py", tmp_path)
    env = screen.env | {"HITSTOP_CHECKS": "all"}
    game = start_host("run", "--python", python_apart(), "raylib_tour.py", env=env)
    game.script = tmp_path / script
    game.go("tick 2")
    return game


def click_button(game, screen):
    game.send("continue &")
    screen.point_at(150, 120)
    game.go("tick 1")
    game.send("continue &")
    game.value("0")  # at a tick's end, so the stop is over, which would drop the click
    screen.do("mousedown", 1)
    game.wait_for_output("pressed")
    screen.do("mouseup", 1)


def test_structs_are_shown_watched_and_checked(game, screen):
    assert game.value("position, tint") == "(Vector2(x=0.1, y=2.0), Color(r=1, g=2, b=3, a=255))"
    assert game.value("camera.up, volume") == "(Vector3(x=0.0, y=1.0, z=0.0), float *([0]=0.5))"
    assert game.value("freed") == "struct Color(memory='freed')"
    assert "fovy" in game.do("expand camera")

    game.do("watch camera")
    game.go()
    assert game.stop["reason"] == "watch"
    game.do("unwatch")
    game.do("watch position.x")
    click_button(game, screen)
    game.landing()
    assert (game.stop["reason"], game.stop["function"]) == ("watch", "draw")
    game.do("unwatch")

    game.set("orbit", "if setattr(tint, 'g', 9)")  # which no recording holds
    game.go("tick 2")
    assert "`tint` differs from the recorded run" in replayed(game, "replay", "--verify", status=1)
    assert picture_of(game, "image", 9, 9) == (2, 1, bytes((230, 41, 55, 255)) * 2)


def test_native_code_gets_the_recorded_input_and_has_no_effect(game, screen, tmp_path):
    click_button(game, screen)
    game.wait_for_output("clicked")
    screen.do("windowsize", screen.window(), 400, 300)
    game.wait_for_output("width 400")
    game.go("tick 30")
    state = "clicks, rolls[-3:], camera.position, step, now, is_playing, level, names, GetMouseX()"
    tick, then = game.stop["tick"], game.value(state)
    game.go("tick 1")
    (tmp_path / "save.txt").unlink()
    (tmp_path / "level.txt").write_text("two")
    (tmp_path / "maps" / "cave").unlink()
    with screen.slow_manager():  # which has to grant the replay its new size
        game.go(f"goto {tick}")
    assert (game.all("diverged"), game.value(state)) == ([], then)
    replayed(game, "replay", "--verify")
    assert not (tmp_path / "save.txt").exists()

    game.go("present")
    game.do("!MakeDirectory(b'made')")
    assert "raylib's MakeDirectory, which cannot be recorded" in game.seen("notice", has_ended)["message"]
    assert (tmp_path / "made").is_dir()


HABITS = """
from raylib import *
SetTraceLogLevel(LOG_ERROR)
InitWindow(320, 240, b"habits")
SetTargetFPS(30)
texture, model = LoadTexture(b"tile.png"), LoadModel(b"art/box.obj")
paint = model.materials[0].maps[0].color.g
dark = LoadShaderFromMemory(ffi.NULL, b"#version 330\\nout vec4 color; void main() { color = vec4(0); }")
keys, has_callback, is_low_level = [], False, False
@ffi.callback("GLFWkeyfun")
def on_key(window, key, *more):
    keys.append(key)
    raylibs(window, key, *more)
    print("key", key, more[1], flush=True)
while not WindowShouldClose():
    if has_callback is None:
        raylibs, has_callback = glfwSetKeyCallback(glfwGetCurrentContext(), on_key), True
    DisableCursor()
    BeginDrawing()
    ClearBackground(BLUE)
    DrawRectangle(0, 0, 320, 240, RED)
    rlSetShader(dark.id, dark.locs) if is_low_level else BeginShaderMode(dark)
    EndDrawing()
    EndShaderMode()
"""


def test_odd_habits_change_nothing_and_a_models_neighbours_are_recorded(screen, start_host, tmp_path):
    (art := tmp_path / "art").mkdir()
    (tmp_path / "tile.png").write_bytes(white_png())
    (art / "box.obj").write_text("mtllib my box.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (art / "my box.mtl").write_text("newmtl a\nKd 1 0.5 0\n")
    write_game(tmp_path, HABITS)
    game = start_host("run", "--python", python_apart(), "game.py", env=screen.env)
    game.go("tick 2")
    assert game.value("texture.id - GetFontDefault().texture.id, paint") == "(1, 127)"
    (art / "my box.mtl").unlink()
    game.go("goto 1")
    assert game.value("paint") == "127"
    game.go("present")

    screen.point_at(30, 200)
    place = screen.pointer
    game.go("tick 3")
    assert (screen.pointer, screen.is_pointer_free) == (place, True)

    game.do("!has_callback = None")
    game.do("!__import__('hitstop.game_agent').game_agent.hud('k', 'shown', ticks=10**6)")
    game.go("tick 2")
    screen.do("key", "a")
    screen.ping()
    game.go("tick 2")
    assert game.value("keys") == "[]"
    red = [(230, 41, 55)] * 320
    eventually(lambda: screen.pixels(0, 0, 320, 240) != [red] * 240, "the overlay is shown")
    overlay = screen.pixels(0, 0, 320, 240)
    assert len({pixel for row in overlay for pixel in row}) > 2  # the shader would make it all black
    game.do("!is_low_level = True")
    game.go("tick 3")
    eventually(lambda: screen.pixels(0, 0, 320, 240) == overlay, "the overlay is as before")
    game.send("continue &")
    game.value("0")
    screen.do("keydown", "F12")
    game.wait_for_output("key 301 1")
    screen.do("keyup", "F12")
    game.go("tick 2")
    colors = "ffi.buffer(LoadImageColors(LoadImage(b'screenshot000.png')), 4 * 320 * 240)[:]"
    assert game.value(f"sorted(set({colors}))") == "[41, 55, 230, 255]"


def has_ended(notice):
    return "recording" in notice["message"]
