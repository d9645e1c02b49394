"""A game names files, but cannot make the host read one of its choosing."""

import sys
from types import SimpleNamespace

import pytest

from hitstop.debugger_host.model.game import Game
from hitstop.debugger_host.model.sources import Sources
from hitstop.protocol.messages.session import GameInfo


@pytest.fixture
def local_copy(tmp_path):
    project = tmp_path / "project"
    (project / "foes").mkdir(parents=True)
    for name in ("project/foes/boss.py", "project/boss.py", "project/notes.txt", "secret.py"):
        (tmp_path / name).touch()
    if sys.platform != "win32":  # where that takes a privilege
        (project / "link.py").symlink_to(tmp_path / "secret.py")
    info = GameInfo("game", 1, "3", "settrace", root=r"D:\game")
    game = Game(1, SimpleNamespace(info=info, is_local=False), None)
    return lambda file: Sources([project]).local_copy(game, file)


def test_the_hosts_copy_is_found_under_another_root(local_copy, tmp_path):
    assert local_copy(r"D:\game\foes\boss.py") == tmp_path / "project/foes/boss.py"
    assert local_copy(r"D:\game\allies\boss.py") is None


@pytest.mark.parametrize(
    "file", ["{}/secret.py", r"D:\game\..\secret.py", "../secret.py", "link.py", "notes.txt"]
)
def test_nothing_but_the_projects_source_is_read(local_copy, tmp_path, file):
    assert local_copy(file.format(tmp_path)) is None
