"""The set-up that docs/editors.md gives for Emacs. VS Code's test is in tests/editors."""

import os
import re
import subprocess
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.needs import lacking, need_module, need_program

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def hitstop_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.mark.linux("Debian's Emacs and dap-mode")
def test_emacs_stops_and_steps_in_a_real_game(tmp_path):
    need_module("pygame")
    emacs = [need_program("emacs"), "--batch", "--funcall", "package-initialize"]
    env = os.environ | {"HOME": str(tmp_path)}
    if subprocess.run(
        [*emacs, "--eval", '(kill-emacs (if (locate-library "dap-mode") 0 1))'], env=env
    ).returncode:
        lacking("dap-mode for Emacs")
    set_up = tmp_path / "init.el"
    set_up.write_text(
        re.search(r"```elisp\n(.*?)```", (ROOT / "docs/editors.md").read_text("utf-8"), re.S)[1]
    )
    env["GAME"] = str(Path(find_spec("pygame").origin).parent / "examples" / "aliens.py")
    driver = Path(__file__).with_name("drive_dap_mode.el")
    command = [*emacs, "--load", set_up, "--load", driver]
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=100)
    assert run.stdout.splitlines() == [
        "main | None | player.move(direction)",
        "Player.move | 'Player' | if direction:",
        "Player.move | 'Player' | self.rect.move_ip(direction * self.speed, 0)",
        "main | None | player.move(direction)",
    ], run.stderr
