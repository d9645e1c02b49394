"""Which engines are loaded and installed, and what an unsupported version costs."""

import os
import subprocess
import sys

import pytest

from support.host import PATIENCE
from support.replay import replay, start_recording, write_game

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
    import colorsys
    toy.present()
    print(toy.present is present)
"""


@pytest.mark.parametrize(
    ("lack", "install", "prepare", "reason"),
    [
        ("toy 1.5 is too old", "pass", "pass", "toy 1.5 is too old"),
        (None, "toy.Window", "pass", "has no attribute 'Window', at game.py:16)"),
        (None, "pass", "toy.Clock", "has no attribute 'Clock', at game.py:19)"),
        (None, "services.after_import('sys', lambda it: it.Pen)", "pass", "'Pen', at game.py:16)"),
        (None, "services.after_import('colorsys', lambda it: {}['Pen'])", "pass", "'Pen', at game.py:16)"),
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


def test_a_later_fault_in_declaring_sources_ends_the_recording(start_host, tmp_path):
    later = """pass
        def declare_sources(self):
            gate.patcher.after_import("colorsys", lambda it: it.Pen)"""
    text = TOY.format(lack=None, install="pass", prepare=later)
    host = start_host(
        "run", write_game(tmp_path, f"    from hitstop.game_agent.world.gate import gate{text}")
    )
    assert host.go() == "exit"
    assert host.output().startswith("hooked") and not host.output("stderr")
    assert any("toy cannot be recorded (AttributeError" in it.get("message", "") for it in host.events)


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


HOOKS = """
    from hitstop.game_agent import Engine, engine_kit as kit

    class Toy(Engine):
        module = "toy"

        def install(self, toy, services):
            self.toy = toy
            services.wrap(toy, "present", lambda plain: services.end_tick())

        def declare_sources(self):
            kit.gate.declare(self.toy, "roll", kit.Source("toy.roll", kit.Nature.STREAM))
"""
# It reads from outside by a way that only its engine can record.
ENGINE = "import _random\nroll = _random.Random().random\ndef present(): pass"
PLAYER = "import toy\nfor _ in range(9):\n    print(toy.roll())\n    toy.present()"


@pytest.mark.parametrize("way", ["entry point", "setting"])
def test_an_engine_from_outside_needs_no_edit_to_the_game(start_host, tmp_path, way):
    (libraries := tmp_path / "site-packages").mkdir()
    (tmp_path / "src").mkdir()
    write_game(libraries, ENGINE, "toy.py")
    script = write_game(tmp_path / "src", PLAYER)
    bad = ["toy_hooks", "nowhere:Toy", "toy_hooks:Top", "toy_hooks:kit"]
    if way == "setting":
        hooks = write_game(tmp_path, HOOKS, "toy_hooks.py")
        listing = write_game(
            tmp_path, f"[tool.hitstop]\nengines = {['toy_hooks:Toy', *bad]}", "pyproject.toml"
        )
    else:
        write_game(libraries, HOOKS, "toy_hooks.py")
        (libraries / "toy_hooks-1.0.dist-info").mkdir()
        lines = "".join(f"n{at} = {it}\n" for at, it in enumerate(["toy_hooks:Toy [extra]", *bad]))
        text = f"[console_scripts]\na = b:c\n\n[hitstop.engines]\n{lines}\n[other]\nd = e:f\n"
        hooks = listing = write_game(libraries, text, "toy_hooks-1.0.dist-info/entry_points.txt")
    env = {"PYTHONPATH": os.pathsep.join([str(libraries), os.environ.get("PYTHONPATH", "")])}
    game = start_host("run", script, env=env)
    game.go("tick 4")
    assert game.stop["tick"] == 4
    assert {place.partition(":")[0] for place in game.walk(*["step"] * 5)} == {"game.py"}
    said = [it["message"] for it in game.all("notice") if "is left out" in it["message"]]
    assert [line.split("'")[1] for line in said] == bad and "\n" not in "".join(said)
    assert game.go() == "exit" and not game.output("stderr")

    with start_recording(tmp_path, script, env=env) as process:
        printed = process.communicate(timeout=PATIENCE)[0]
    for path in {hooks, listing}:  # the recording has them
        path.unlink()
    played = replay(tmp_path, env=env)
    assert (played.is_exact, played.tick, played.stdout) == (True, 9, printed)
