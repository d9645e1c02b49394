"""Which Python runs a game, and how one that has no Hitstop gets the agent."""

import ast
import os
import subprocess
import sys
import zipfile
from importlib.metadata import PackageNotFoundError, distribution

import pytest
from platformdirs import user_cache_path

from hitstop.debugger_host.backends.interpreters import choose_python
from hitstop.debugger_host.backends.lending import LIBRARIES
from hitstop.debugger_host.errors import CommandError
from support.host import HITSTOP, PATIENCE
from support.replay import write_game
from support.source import PYPROJECT
from support.systems import bare_environment

GAME = """\
    import importlib.util, multiprocessing, sys

    def child():
        print("child")

    if __name__ == "__main__":
        found = [name for name in ("enet", "msgpack", "platformdirs") if importlib.util.find_spec(name)]
        score = 1
        score += 1
        process = multiprocessing.get_context("spawn").Process(target=child)
        process.start(), process.join()
"""


def files_in(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def only_from(folder):
    return {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_COMPILE": "0",
    }


def pack_our_libraries(folder):
    """As wheels again, so that no test needs the network."""
    folder.mkdir()
    for name in ("cryptography", "cffi", "pycparser", "pyenet-vladfi", "msgpack", "platformdirs"):
        try:
            package = distribution(name)
        except PackageNotFoundError:  # cryptography's own needs change
            continue
        wheel = folder / f"{name.replace('-', '_')}-{package.version}-py3-none-any.whl"
        with zipfile.ZipFile(wheel, "w") as archive:
            for file in package.files:
                if file.parts[0] != ".." and file.suffix != ".pyc":
                    archive.write(file.locate(), file)


def refusal(folder, *arguments, env=None):
    ended = subprocess.run(
        [*HITSTOP, "run", "--port", "0", *map(str, arguments)],
        cwd=folder,
        env=os.environ | (env or {}),
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert ended.returncode == 1 and "Traceback" not in ended.stderr, ended
    return ended.stderr


@pytest.mark.first
def test_a_game_runs_in_its_own_environment_which_is_only_read(start_host, tmp_path, capfd, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    monkeypatch.setattr("support.host.PATIENCE", 3 * PATIENCE)  # pip and the compiler come before any event
    python = bare_environment(tmp_path / ".venv")
    (tmp_path / "src").mkdir()
    write_game(tmp_path, GAME, "src/game.py")
    pack_our_libraries(tmp_path / "wheels")
    before = files_in(tmp_path / ".venv")

    game = start_host("run", "src/game.py", env=only_from(tmp_path / "wheels"))
    assert "installing the agent's libraries" in capfd.readouterr().err
    game.do("break game.py:10")
    assert game.go() == "game.py:10"
    assert game.seen("notice")["message"] == f"the game runs in {python}, of the nearest .venv"
    assert ast.literal_eval(game.value("sys.executable, found, score")) == (python, [], 2)
    assert game.value(f"[name for name in sys.modules if name.startswith({(*LIBRARIES,)})]") == "[]"
    assert (game.go("reverse-next"), game.value("score")) == ("game.py:9", "1")
    game.go("present")
    game.do("break child")
    assert game.go() == "game.py:4"
    game.close()

    again = start_host("run", "src/game.py", env=only_from(tmp_path / "nothing"))
    again.do("break game.py:9")
    assert again.go() == "game.py:9"
    assert "hitstop:" not in capfd.readouterr().err
    assert files_in(tmp_path / ".venv") == before


def test_an_install_that_fails_says_why_and_leaves_nothing(tmp_path):
    python = bare_environment(tmp_path / "bare")
    said = refusal(tmp_path, "--python", python, write_game(tmp_path, ""), env=only_from(tmp_path))
    assert "pip could not install the agent's libraries" in said and "cryptography" in said
    [home] = (user_cache_path("hitstop", appauthor=False) / "agents").iterdir()
    assert list(home.iterdir()) == []


def test_a_python_that_cannot_run_the_agent_is_named(tmp_path):
    game, old = write_game(tmp_path, ""), tmp_path / "old"
    bare_environment(old)
    [site] = old.rglob("site-packages")
    (site / "age.pth").write_text("import platform, sys; sys.version_info = (3, 10, 4)")
    assert "is Python 3.10.4, and a game needs CPython 3.11" in refusal(tmp_path, "--python", old, game)
    assert "does not run as Python" in refusal(tmp_path, "--python", "hostname", game)
    assert "has no working Python" in refusal(tmp_path, "--python", tmp_path, game)
    assert "there is no file nothing, and no command of that name" in refusal(tmp_path, "nothing")


def test_the_order_in_which_a_python_is_chosen(tmp_path, monkeypatch):
    folder = tmp_path / "project/src"
    folder.mkdir(parents=True)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"):
        monkeypatch.delenv(name, raising=False)

    def chosen(named=None):
        return choose_python(named, str(folder)).python

    outer = bare_environment(tmp_path / ".venv")
    assert chosen() == outer
    conda = bare_environment(tmp_path / "conda")
    nearest = bare_environment(tmp_path / "project/.venv")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert chosen() == nearest
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "game")
    assert chosen() == conda
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / ".venv"))
    assert chosen() == outer
    assert (chosen(str(tmp_path / "project/.venv")), chosen("python3")) == (nearest, "python3")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "gone"))
    with pytest.raises(CommandError, match="has no working Python"):
        chosen()


def test_the_lent_libraries_are_the_declared_ones():
    assert set(LIBRARIES.values()) < set(PYPROJECT["project"]["dependencies"])


@pytest.mark.posix("a script with a #! line")
def test_a_launcher_runs_by_name_and_is_a_library(start_host, tmp_path):
    """As pgzrun does, it compiles the script by its bare name, and calls it from a loop of its own."""
    tools, site = tmp_path / "user/bin", tmp_path / "site-packages"
    tools.mkdir(parents=True), site.mkdir(), (tmp_path / "levels").mkdir()
    launcher = """\
        import os, random, sys, types

        def main():
            sys.modules["level"] = level = types.ModuleType("level")
            level.__file__ = sys.argv[1]
            with open(sys.argv[1]) as file:
                exec(compile(file.read(), os.path.basename(sys.argv[1]), "exec"), vars(level))
            for _ in range(3):
                level.update(random.random())
    """
    write_game(site, launcher, "runner.py")
    script = f"#!{sys.executable}\nimport sys\nfrom runner import main\nsys.exit(main())\n"
    write_game(tools, script, "playrun").chmod(0o755)
    level = "steps = []\ndef update(step):\n    steps.append(step)\n    print(step)\n"
    write_game(tmp_path, level, "levels/level.py")
    env = {"PATH": f"{tools}:{os.environ['PATH']}", "PYTHONPATH": str(site)}
    game = start_host("run", "playrun", "levels/level.py", env=env | {"PYTHONUSERBASE": str(tools.parent)})
    game.do("break level.py:4")
    assert (game.go(), game.stop["file"]) == ("level.py:4", str(tmp_path / "levels/level.py"))
    assert game.walk("step", "step") == ["level.py:3", "level.py:4"]
    steps = game.value("steps")
    write_game(tmp_path, "edited since", "levels/level.py")
    assert game.walk("reverse-step", "step") == ["level.py:3", "level.py:4"]
    assert game.value("steps") == steps
