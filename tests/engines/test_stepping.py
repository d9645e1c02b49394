"""Whoever runs the loop, every stop is in the game's own code."""

from pathlib import Path

from support.engines import each_engine


@each_engine()
def test_steps_go_from_frame_to_frame_and_never_stop_in_the_engine(play):
    game = play()
    own = {game.script.name, "journal.py"}
    assert Path(game.stop["file"]).name in own
    game.set("half_drawn")
    assert game.go() == "half_drawn"
    game.do("delete all")
    for command in ("next", "step"):
        tick = game.stop["tick"]
        while game.stop["tick"] < tick + 2:
            assert game.go(command) != "exit"
            assert Path(game.stop["file"]).name in own
    game.send("continue &")
    assert game.value("journal.SIZE") == "(640, 480)"
    assert "hitstop:" not in game.output("stderr")
