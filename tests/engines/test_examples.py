"""Each engine's own example programs, unchanged."""

import pytest

from support.engines import SUBJECTS

EXAMPLES = [it.case(*each, label=each[0]) for it in SUBJECTS for each in it.examples.items()]


@pytest.mark.parametrize(("engine", "example", "kind"), EXAMPLES)
def test_it_is_debugged_and_replayed(start_host, bare_screen, engine, example, kind):
    env = bare_screen.env | {"HITSTOP_CHECKS": "all"}
    game = start_host("run", "--python", engine.python, "-m", example, env=env)
    game.do("minimap on")
    game.walk("tick 5", "tick")
    assert (game.stop["reason"], game.stop["tick"]) == ("tick", 6)
    assert game.stop["file"].endswith(example.rpartition(".")[2] + ".py")
    assert not kind or kind in {box["class"] for box in game.result("minimap")["boxes"]}
    assert game.result("fps")["ticks"] == 5
    game.go("goto 5")
    assert (game.stop["tick"], game.stop["past"]) == (5, True)
    assert not game.all("diverged")
    assert "hitstop:" not in game.output("stderr")
