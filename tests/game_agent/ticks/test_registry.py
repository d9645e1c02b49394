"""Which engines are loaded and installed, and what an unsupported version costs."""

import subprocess
import sys

import pytest

from support.host import PATIENCE
from support.replay import write_game

TOY = """
    import sys, types
    from hitstop.game_agent import Engine, add_engine

    toy = sys.modules["toy"] = types.ModuleType("toy")
    toy.present = present = lambda: None

    class Toy(Engine):
        module = "toy"

        def lacks(self, toy):
            return {lack!r}

        def install(self, toy, services):
            services.wrap(toy, "present", lambda plain: print("hooked"))
            {install}

        def prepare_stops(self):
            {prepare}

    add_engine(Toy())
    toy.present()
    print(toy.present is present)
"""


@pytest.mark.parametrize(
    ("lack", "install", "prepare", "reason"),
    [
        ("toy 1.5 is too old", "pass", "pass", "toy 1.5 is too old"),
        (None, "toy.Window", "pass", "has no attribute 'Window', at game.py:16)"),
        (None, "pass", "toy.Clock", "has no attribute 'Clock', at game.py:19)"),
    ],
)
def test_an_unsupported_version_leaves_no_patch_and_no_recording(
    start_host, tmp_path, lack, install, prepare, reason
):
    game = write_game(tmp_path, TOY.format(lack=lack, install=install, prepare=prepare))
    host = start_host("run", game)
    assert host.go() == "exit"
    assert host.output() == "True\n" and not host.output("stderr")
    said = [event["message"] for event in host.events if reason in event.get("message", "")]
    assert any("the game runs on" in line for line in said) and any("recording" in line for line in said)
    assert not any("\n" in line for line in said)


def test_a_game_loads_only_the_engines_that_it_imports(tmp_path):
    game = write_game(
        tmp_path,
        """
        import sys
        from hitstop.game_agent import hud

        def loaded():
            return [name.split(".")[3] for name in sys.modules if name.endswith(".engine")]

        hud("score", 1)
        print(loaded())
        import pygame
        print(loaded(), hasattr(pygame.display.flip, "__wrapped__"))
        """,
    )
    ended = subprocess.run([sys.executable, game], capture_output=True, text=True, timeout=PATIENCE)
    assert (ended.stdout, ended.stderr) == ("[]\n['pygame'] True\n", "")
