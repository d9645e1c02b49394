"""The past of a game that has ended."""

from support.replay import write_game

GAME = """
import ctypes, sys
from hitstop.game_agent import tick
for number in range(3):
    tick()
sys.argv[1:] and ctypes.string_at(0)
sys.exit(4)
"""


def test_a_session_can_outlast_its_game(editor, tmp_path):
    game = write_game(tmp_path, GAME)
    editor.launch({"program": str(game), "stopAtEnd": True})
    assert editor.landing() != "exit" and editor.stop["description"].startswith("[past] ")
    editor.evaluate("/goto 2", "repl")
    assert editor.landing() != "exit" and editor.value("number") == "1"
    editor.evaluate("/retry", "repl")
    assert editor.landing() != "exit" and "past" not in editor.stop["description"]
    assert editor.go() != "exit" and editor.stop["reason"] == "end" and not editor.bodies("exited")
    assert editor.go() == "exit" and editor.bodies("exited") == [{"exitCode": 4}]


def test_a_crash_in_native_code_stops_by_default(editor, tmp_path):
    game = write_game(tmp_path, GAME)
    editor.launch({"program": str(game), "args": ["crash"]}, filters=["uncaught"])
    assert editor.landing() != "exit" and editor.stop["description"].startswith("[past] ")
    editor.request("terminate")
    assert editor.landing() == "exit" and editor.bodies("exited") == [{"exitCode": 139}]
