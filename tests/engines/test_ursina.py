"""Ursina's entities, and the files that it writes as it loads a model."""

import shutil

import pytest

from support.engines import python_apart
from support.replay import write_game

GAME = """
    from panda3d.core import loadPrcFileData
    from ursina import *

    loadPrcFileData("", "audio-library-name null\\nmodel-cache-dir")
    app = Ursina(size=(320, 240))
    reads = []

    class Foe(Entity):
        @property
        def x(self):
            reads.append("x")

    foes = [Foe(model="quad", position=(-3, 0)), Foe(model="quad", position=(3, 0), enabled=False)]
    Entity(model="roof", y=2)
    Text("score")
    destroy(gone := Entity(model="quad"))

    def update():
        foes[0].y += time.dt / 1e6

    app.run(info=False)
"""


@pytest.mark.apart
def test_entities_show_and_a_replay_compresses_no_model(start_host, bare_screen, tmp_path):
    (folder := tmp_path / "game").mkdir()
    (folder / "roof.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n")
    env = bare_screen.env | {"HITSTOP_CHECKS": "all"}
    game = start_host("run", "--python", python_apart(), write_game(folder, GAME), env=env)
    game.go("tick 3")
    groups = {it["name"]: it["count"] for it in game.result("entities")["entities"]}
    assert groups == {"foes": 2, "scene": 1, "camera.ui": 1}
    shown, disabled = game.result("entities foes")["entities"]
    assert (shown["box"], disabled["box"]) == (pytest.approx([-3.5, -0.5, 1, 1], abs=1e-3), None)
    assert [it["name"] for it in game.result("entities scene")["entities"]] == ["roof"]
    assert game.value("foes[1], gone") == "(<Foe quad at 3, 0, 0>, <Entity, destroyed>)"
    game.do("pick 94 120")
    assert game.value(f"_ is {shown['expression']} is foes[0], reads") == "(True, [])"

    shutil.rmtree(folder / "models_compressed")
    game.go("goto 2")
    assert (game.stop["tick"], game.stop["past"]) == (2, True)
    assert not game.all("diverged") and not (folder / "models_compressed").exists()
