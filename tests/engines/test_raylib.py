"""What is particular to raylib: cffi's values, and native code that reads input, time and chance."""

import shutil
import struct
import zlib

import pytest

from support.apart import picture_of, replayed
from support.engines import FOLDER, python_apart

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
    game.go("tick 6")
    state = "clicks, rolls[-3:], camera.position, step, now, is_playing, level, names, GetMouseX()"
    tick, then = game.stop["tick"], game.value(state)
    game.go("tick 1")
    (tmp_path / "save.txt").unlink()
    (tmp_path / "level.txt").write_text("two")
    (tmp_path / "maps" / "cave").unlink()
    game.go(f"goto {tick}")
    assert game.value(state) == then
    replayed(game, "replay", "--verify")
    assert not (tmp_path / "save.txt").exists()

    game.go("present")
    game.do("!MakeDirectory(b'made')")
    assert "raylib's MakeDirectory, which cannot be recorded" in game.seen("notice", has_ended)["message"]
    assert (tmp_path / "made").is_dir()


def has_ended(notice):
    return "recording" in notice["message"]
