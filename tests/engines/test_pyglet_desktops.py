"""pyglet on Windows and macOS, as far as X11 and its source can show."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.engines import FOLDER, python_apart
from support.host import HITSTOP, PATIENCE
from support.needs import need_module
from support.screen import eventually
from support.source import ROOT

OURS = ROOT / "game_agent/engines/pyglet"
ON_EVERY_DESKTOP = """
    _create _recreate close dispatch_events dispatch_pending_events get_location get_clipboard_text set_size
    set_visible set_vsync set_exclusive_mouse set_exclusive_keyboard set_mouse_position
"""
ONLY_THERE = {
    "window/win32/__init__.py": "_exclusive_mouse _exclusive_keyboard _view_hwnd _update_view_location "
    "_mouse_scale _interval",
    "app/win32.py": "_timer_func start step notify",
    "app/cocoa.py": "nsapp_start nsapp_step step notify",
    "app/base.py": "idle enter_blocking _blocking_timer",
}
ONLY_IN_3 = {
    "window/apple/cocoa/__init__.py": "_display_link _display_link_tick _display_link_last_timestamp",
    "app/base.py": "_dispatch_platform_draw",
}


@pytest.fixture(params=["2.1", pytest.param("3", marks=pytest.mark.apart)])
def python(request):
    if request.param == "3":
        return python_apart()
    need_module("pyglet")
    return sys.executable


def defined_in(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    stored = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)]
    names = {getattr(each, "attr", None) or getattr(each, "id", None) for each in stored}
    return names | {each.name for each in nodes if isinstance(each, ast.FunctionDef)}


def test_each_platforms_source_has_the_names_that_we_use(python):
    find = "import importlib.util; print(importlib.util.find_spec('pyglet').origin)"
    pyglet = Path(subprocess.check_output([python, "-c", find], text=True).strip()).parent
    is_3 = (pyglet / "window/apple").exists()
    desktops = ("win32", "xlib", "apple/cocoa" if is_3 else "cocoa")
    wanted = [(f"window/{each}/__init__.py", ON_EVERY_DESKTOP) for each in desktops]
    wanted += [*ONLY_THERE.items(), *(ONLY_IN_3.items() if is_3 else ())]
    used = set(re.findall(r"\w+", "".join(path.read_text("utf-8") for path in OURS.rglob("*.py"))))
    used |= {"_exclusive_mouse", "_exclusive_keyboard"}  # which we spell in parts
    for file, names in wanted:
        assert set(names.split()) - (defined_in(pyglet / file) & used) == set(), file


def test_a_drag_turns_the_loop_of_a_running_game_alone_and_replays(start_host, tmp_path, screen, python):
    shutil.copy(FOLDER / "pyglet_elsewhere.py", tmp_path / "game.py")
    game = start_host("run", "--python", python, "game.py", env=screen.env)

    def drag(x):
        before = game.output("stderr").count("dragged")
        screen.do("windowmove", "--sync", screen.window(), x, 100)
        game.wait_for("output", where=lambda _: game.output("stderr").count("dragged") > before)

    game.go("tick 2")
    before = game.value("len(turns)")
    drag(300)
    assert game.value("len(turns)") == before
    assert screen.is_pointer_free

    game.send("continue &")
    eventually(lambda: not screen.is_pointer_free, "the game has its pointer back")
    drag(400)
    game.go("tick 2")
    assert int(game.value("len(turns)")) > int(before)
    game.do("record save run.hitstop")
    command = [*HITSTOP, "replay", "--verify", "--python", python, "run.hitstop"]
    ended = subprocess.run(
        command, cwd=tmp_path, env=game.env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.returncode == 0, ended
    assert "hitstop:" not in game.output("stderr")
