"""The picture of the past, in the live game's own window."""

import pytest

from support.host import GAMES, PATIENCE
from support.needs import need_module
from support.screen import eventually

GREEN, MARK = (0, 200, 0), (0xD7, 0xAF, 0xFF)


def upper_color(frame):
    return frame * 10 % 250, 0, 200


@pytest.mark.parametrize("way", ["surface", "scaled", "opengl", "renderer", "window", "pyglet", "panda3d"])
def test_the_window_shows_the_past_and_is_then_as_it_was(run, screen, way):
    need_module(way if way in ("pyglet", "panda3d") else "pygame")
    game = run("replay/painted.py", way, env=screen.env | {"HITSTOP_CHECKS": "all"})
    game.go("tick 6")
    left, top, right, bottom = screen.window_box()
    width, height = right - left, bottom - top

    def seen():
        return [row[0] for row in screen.pixels(width // 2, 0, 1, height)]

    def shows(upper, lower, edge):
        column = seen()
        return (column[height // 4], column[height * 5 // 8], column[0]) == (upper, lower, edge)

    def is_drawn():  # the window may have come on the screen only now
        game.go("tick")
        return shows(color := upper_color(game.stop["tick"] - 1), GREEN, color)

    eventually(is_drawn, "the game has drawn in its window")
    game.set("half_drawn")
    game.go()
    own, live_tick = seen(), game.stop["tick"]
    game.go("goto 3")
    eventually(lambda: shows(upper_color(2), GREEN, MARK), "it shows the picture before tick 3")
    assert game.go() == game.go() == "half_drawn"  # the replay runs on, and stops amid a frame
    assert game.stop["tick"] == 4
    eventually(lambda: shows(upper_color(3), GREEN, MARK), "it shows the last whole picture")
    game.go("present")
    eventually(lambda: seen() == own, "it is as it was")

    if way == "surface":
        game.go("goto 0")
        eventually(lambda: shows((0, 0, 0), (0, 0, 0), MARK), "it is blank before the first picture")
        game.go("present")
        assert game.value("sys.modules['pygame'].display.get_surface().get_at((0, 0))[:3]") == str(
            GREEN
        )  # which is half drawn
        game.do(f"delete {game.spec('half_drawn')}")
        game.walk("tick 2", f"goto {live_tick + 2}")  # past the stop, with every pixel checked
        eventually(lambda: shows(upper_color(live_tick + 1), GREEN, MARK), "it shows the past again")
    assert not game.all("diverged")
    assert not game.all("error")
    assert "hitstop:" not in game.output("stderr")


def test_an_engine_from_outside_shows_it_until_the_host_goes(start_host, tmp_path):
    host, written = start_host(), tmp_path / "screen"
    game = host.start_game(GAMES / "replay/own_window.py", "canvas")
    host.walk("tick 6", "goto 3")

    def pixel(x, y):
        return written.exists() and tuple(written.read_bytes()[4 * (80 * y + x) :][:3])

    eventually(lambda: pixel(40, 15) == (2, 9, 9), "it shows frame 2, the right way up")
    assert (pixel(0, 15), pixel(40, 6)) == (MARK, (0, 0, 0))
    assert host.quit() == 0
    assert game.wait(PATIENCE) == 0
    assert written.read_bytes() == bytes((3, 2, 1, 255)) * 80 * 60


def test_a_window_that_cannot_show_it_is_told_of_once(run):
    game = run("replay/own_window.py", "none")
    game.walk("tick 6", "goto 3")
    game.seen("notice", lambda notice: "cannot show the past" in notice["message"])
    game.walk("goto 2", "present", "tick", "goto 4", "present", "continue")
    assert sum("cannot show the past" in notice["message"] for notice in game.all("notice")) == 1
