"""A replay runs the recorded source, and says what differs around it."""

import shutil
import sys
import zipfile

import pytest

from support.replay import assert_replays, record, replay, write_game

FILES = {
    "game/main.py": """
        import importlib, inspect, pkgutil, py_compile, runpy, sys, traceback
        import queue, space.inner, world.levels, extra
        from importlib.util import module_from_spec, spec_from_file_location
        print(__file__, sys.argv, sys.path[:2], queue.OWN, list(space.__path__), world.__path__, extra)
        print(pkgutil.get_data("world", "map.txt"), [it.name for it in pkgutil.iter_modules(world.__path__)])
        for name in ("absent", "broken", "colorsys", "made"):
            try:
                print(importlib.import_module(name).__name__)
            except (ImportError, SyntaxError) as error:
                traceback.print_exc(file=sys.stdout)
        for text in ("VALUE = 1", "VALUE = 22"):
            with open(sys.path[1] + "/made.py", "w") as file:
                file.write(text)
            importlib.invalidate_caches()
            made = importlib.reload(made) if "made" in sys.modules else __import__("made")
            print(made.VALUE)
        spec = spec_from_file_location("plugin", world.__path__[0] + "/plug-in.py")
        spec.loader.exec_module(module_from_spec(spec))
        spec = pkgutil.get_importer(world.__path__[0]).find_spec("plug-in")
        py_compile.compile(spec.origin)
        runpy.run_path(spec.origin)
        print(inspect.getsource(world.levels.fail))
        world.levels.fail()
    """,
    "game/queue.py": "OWN = 'a queue of its own'",
    "game/broken.py": "def (:",
    "game/space/inner.py": "",
    "game/world/__init__.py": "",
    "game/world/map.txt": "##",
    "game/world/plug-in.py": "print('plugged in')",
    "game/world/levels.py": "def fail():\n    raise KeyError('as recorded')\n",
    "beside/extra.py": "",
}


@pytest.mark.parametrize("arguments", [("main.py", "x"), ("-m", "main")])
def test_the_recorded_source_runs_after_edits_and_after_its_folder_has_gone(tmp_path, arguments):
    top = tmp_path / "top"
    for name, text in FILES.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        write_game(top, text, name)
    folder, env = top / "game", {"PYTHONPATH": str(top / "beside"), "PYTHONDONTWRITEBYTECODE": ""}
    record(folder, *arguments, env=env, code=1)  # so that modules come from the cache
    (top / "beside/made.py").unlink()
    printed = record(folder, *arguments, env=env, code=1)
    assert "\n1\n22\nplugged in\nplugged in\n" in printed and "game_agent" not in printed

    for cache in list(top.rglob("__pycache__")):
        shutil.rmtree(cache)
    for path in [*top.rglob("*.py"), folder / "absent.py", folder / "colorsys.py"]:
        path.write_text("print('edited')\n" * 30)
    played = assert_replays(folder, printed, {"PYTHONDONTWRITEBYTECODE": ""})
    assert "    raise KeyError('as recorded')" in played.stderr and "edited" not in played.stderr
    assert not list(top.rglob("__pycache__"))

    (folder / "run.hitstop").rename(tmp_path / "run.hitstop")
    shutil.rmtree(top)
    assert assert_replays(tmp_path, printed).stderr == played.stderr
    assert not top.exists()


def test_another_version_of_a_library_is_named_at_the_start_and_at_a_departure(tmp_path):
    packages = tmp_path / "site-packages"
    record_of_install = packages / "dice_ce-1.0.dist-info"
    record_of_install.mkdir(parents=True)
    (packages / "dice.py").write_text("from time import time as roll")
    env = {"PYTHONPATH": str(packages)}
    printed = record(tmp_path, write_game(tmp_path, "import dice\nprint(dice.roll())"), env=env)
    assert_replays(tmp_path, printed, env)

    record_of_install.rename(packages / "dice_ce-2.0.dist-info")
    (packages / "dice.py").write_text("from time import monotonic as roll")
    played = replay(tmp_path, env=env)
    said = "it was recorded with dice_ce 1.0, and this is played with dice_ce 2.0"
    assert said in played.stderr and said in played.message and not played.is_exact


def test_another_python_and_platform_are_named(tmp_path):
    from hitstop.recording.reader import open_recording
    from hitstop.recording.writer import Writer

    record(tmp_path, write_game(tmp_path, ""))
    recording = open_recording(tmp_path / "run.hitstop")
    recording.close()
    with open(tmp_path / "run.hitstop", "wb") as file:
        Writer(file.write, b"", recording.header._replace(python="3.9.1", platform="sunos5"))
    said = replay(tmp_path).stderr
    assert f"Python 3.9.1, and this is played with Python {sys.version.split()[0]}" in said
    assert f"sunos5, and this is played with {sys.platform}" in said


@pytest.mark.parametrize("is_gone", [False, True])
def test_the_debugger_shows_the_recorded_text_and_stops_at_its_lines(tmp_path, start_host, is_gone):
    (folder := tmp_path / "then").mkdir()
    write_game(folder, "def load(number):\n    name = f'level {number}'\n    return name\n", "levels.py")
    record(folder, write_game(folder, "import levels\nlevels.load(7)\n").name)
    (folder / "run.hitstop").rename(tmp_path / "run.hitstop")
    write_game(folder, "# edited\n" * 9, "levels.py")
    if is_gone:
        shutil.rmtree(folder)
    host = start_host("replay", "run.hitstop")
    host.do("break levels.py:3")
    assert host.go() == "levels.py:3"
    assert host.value("name") == "'level 7'"
    assert "name = f'level {number}'" in str(host.result("list"))
    assert (
        host.value("open('note.txt', 'w', 1).write('mine\\n'), open('note.txt').read()") == "(5, 'mine\\n')"
    )
    assert not list(tmp_path.rglob("note.txt"))
    assert host.value("__file__") == repr(str(folder / "levels.py"))


def test_a_zipped_game_replays_without_its_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "game.pyz", "w") as archive:
        archive.writestr("__main__.py", "import levels.one\nprint(levels.one.__file__)")
        archive.writestr("levels/__init__.py", "")
        archive.writestr("levels/one.py", "print('one')")
    printed = record(tmp_path, "game.pyz")
    (tmp_path / "game.pyz").unlink()
    assert printed.startswith("one\n")
    assert_replays(tmp_path, printed)
