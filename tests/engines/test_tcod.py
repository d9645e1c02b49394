"""What is particular to tcod: a game that waits for each turn, its consoles, and libtcodpy."""

import shutil
import time

import pytest

from support.apart import picture_of, replayed
from support.engines import FOLDER, python_apart
from support.replay import write_game

pytestmark = pytest.mark.apart

OLD_LOOP = """
    import tcod.tileset
    from tcod import libtcodpy
    tcod.tileset.set_default(tcod.tileset.Tileset(8, 8))
    libtcodpy.console_init_root(10, 5, vsync=False)
    libtcodpy.sys_set_fps(30)
    lengths = []
    while True:
        libtcodpy.console_flush()
        lengths.append(libtcodpy.sys_get_last_frame_length())
"""


def test_the_frame_of_a_stop_is_no_longer_to_libtcodpy(bare_screen, start_host, tmp_path):
    game = start_host("run", "--python", python_apart(), write_game(tmp_path, OLD_LOOP), env=bare_screen.env)
    game.go("tick 4")
    time.sleep(0.1)  # the length of the stop
    game.go("tick 2")
    assert game.value("lengths[4] == lengths[3] > 0") == "True"
    assert "does not tell where it draws" in game.do("pick 5 5")


def test_a_waiting_game_is_paused_changed_stepped_and_replayed(screen, start_host, tmp_path):
    script = shutil.copy(FOLDER / "tcod_turns.py", tmp_path)
    env = screen.env | {"HITSTOP_CHECKS": "all"}
    game = start_host("run", "--python", python_apart(), "tcod_turns.py", env=env)
    game.script = tmp_path / script
    game.go("tick 1")
    game.send("continue &")
    screen.point_at(20, 30)
    assert game.value("console, typed") == "(<Console 20x10>, '')"
    screen.do("key", "a")
    game.wait_for_output("typed a")
    screen.do("click", 1)
    game.wait_for_output("clicked")

    game.go("pause")
    assert game.stop["tick"] == 2
    screen.do("key", "b")
    screen.ping()  # so the stopped window has read that key
    game.do("!bonus = 10**7")
    game.send("tick 1 &")
    assert game.value("typed") == "'a'"
    screen.do("key", "c")
    game.landing()
    assert (game.stop["reason"], game.stop["tick"], game.value("typed")) == ("tick", 3, "'ac'")
    assert game.value("tile, rolls[0] < 10**7 <= rolls[1]") == "((2, 3), True)"

    assert game.value("watched.count('TextInput')") == "2"

    (tmp_path / "save.png").unlink()
    assert '"tick": 3' in replayed(game, "replay", "--verify")
    replayed(game, "test")
    assert not (tmp_path / "save.png").exists()

    assert picture_of(game, "console", 2, 2) == (2, 1, bytes((2, 0, 200, 255)) * 2)
    game.do("!libtcodpy.console_check_for_keypress()")
    ending = game.seen("notice", lambda it: "recording" in it["message"])
    assert "libtcodpy reads input or time in native code" in ending["message"]
