"""A game that PyInstaller has frozen, with no option given."""

import os
import shutil
import subprocess
import sys

import psutil

from support.host import GAMES
from support.needs import need_module, need_program
from support.source import ROOT


def freeze(project, folder):
    need_module("PyInstaller")
    if sys.platform == "linux":
        need_program("objdump")
    # PyInstaller cannot follow an editable install.
    for package in ("breakpoints", "game_agent", "protocol", "recording"):
        shutil.copytree(ROOT / package, folder / "site-packages/hitstop" / package)
    env = os.environ | {"PYTHONPATH": str(folder / "site-packages")}
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", project / "main.py"], cwd=folder, env=env, check=True
    )
    return shutil.which("main", path=folder / "dist/main")


def test_a_frozen_game_attaches_and_the_hosts_source_shows(start_host, tmp_path):
    project = shutil.copytree(GAMES / "faults/frozen", tmp_path / "project")
    program = freeze(project, tmp_path / "build")
    host = start_host(folder=project)
    host.do("break foes/boss.py:2")
    host.games.append(game := subprocess.Popen([program, *host.flags], cwd=tmp_path, stdout=subprocess.PIPE))
    assert host.go() == "boss.py:2" and "frozen" in host.do("record")
    assert (host.seen("joined")["pid"], psutil.Process(game.pid).children()) == (game.pid, [])
    rows = [row[2:] for row in host.do("where").split("\n") if "#" in row]
    assert rows == ["#0 strike at foes/boss.py:2", "#1 <module> at main.py:12"]
    assert ">    2      damage = 3" in host.do("list")
    assert "this is your copy, which may differ" in host.do("list")
    host.do("!health = 20; import os; os.chdir('project')")
    # Past the agent's log, an installed library, and the standard one.
    assert host.walk(*["step"] * 4) == ["boss.py:3", "main.py:13", "main.py:14", "main.py:15"]
    assert host.go("step") == "exit"
    assert (host.logs(), game.communicate()[0].strip()) == (["health is 17"], b"17")
