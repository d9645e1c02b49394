"""However code is loaded, it stops and its source shows."""

import zipfile

import pytest

ENEMY = "def attack():\n    return 'bite'\n"


@pytest.fixture
def play(start_host, tracing, tmp_path):
    def start(main, spec):
        (tmp_path / "main.py").write_text(main, "utf-8")
        (tmp_path / "breakpoints.txt").write_text(spec, "utf-8")
        return start_host("run", "--engine", tracing[0], "main.py", env={"HITSTOP_PLACEMENT": tracing[1]})

    return start


def assert_stops_in_attack(game):
    game.go()
    assert (game.stop["function"], game.stop["line"]) == ("attack", 2)
    assert "return 'bite'" in game.do("list")
    assert game.go() == "exit"


@pytest.mark.posix("symbolic links")
@pytest.mark.parametrize("written", ["enemy.py", "shared/real.py"])
def test_a_symlink_under_either_name(play, tmp_path, written):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/real.py").write_text(ENEMY)
    (tmp_path / "enemy.py").symlink_to("shared/real.py")
    assert_stops_in_attack(play("import enemy\nenemy.attack()\n", f"{written}:2"))


def test_accents_and_chinese(play, tmp_path):
    (tmp_path / "niveaué").mkdir()
    (tmp_path / "niveaué/敌人.py").write_text(ENEMY)
    assert_stops_in_attack(play("from niveaué import 敌人\n敌人.attack()\n", "niveaue\u0301/敌人.py:2"))


def test_exec_of_text_that_is_in_no_file(play):
    files = {"bite": "level.py", "claw": "<level>", "kick": None}
    main = ""
    for name, file in files.items():
        text = f"def {name}():\n    return {name!r}\n"
        code = f"compile({text!r}, {file!r}, 'exec')" if file else repr(text)
        main += f"exec({code})\n{name}()\n"
    game = play(main, "level.py:2\n<level>:2\nkick")
    for name in files:
        game.go()
        assert (game.stop["function"], game.stop["line"]) == (name, 2)
        assert f"return {name!r}" in game.do("list")
    assert game.go() == "exit"


def test_a_script_that_is_run_again_and_again(play):
    main = f"for n in range(12):\n    exec(compile({ENEMY!r}, 'level.py', 'exec'))\n    attack()\n"
    assert len(play(main, "level.py:2").stops()) == 12


def test_a_zip(play, tmp_path):
    with zipfile.ZipFile(tmp_path / "mods.zip", "w") as archive:
        archive.writestr("enemy.py", ENEMY)
    assert_stops_in_attack(
        play("import sys\nsys.path.append('mods.zip')\nimport enemy\nenemy.attack()\n", "enemy.py:2")
    )


def test_a_relative_path_before_a_chdir(play, tmp_path):
    (tmp_path / "enemy.py").write_text(ENEMY)
    main = "import os, runpy\nattack = runpy.run_path('enemy.py')['attack']\nos.chdir('/')\nattack()\n"
    assert_stops_in_attack(play(main, f"{tmp_path}/enemy.py:2"))


def test_another_project_root(play, tmp_path):
    specs = {
        "bat": r"C:\Users\me\game\foes\bat.py:2",
        "rat": "/home/me/game/foes/rat.py:2",
        "cat": r"Foes\CAT.py:2",
    }
    (tmp_path / "foes").mkdir()
    for name in specs:
        (tmp_path / f"foes/{name}.py").write_text(ENEMY)
        (tmp_path / f"{name}.py").write_text("def decoy():\n    return 0\n")
    main = "".join(f"import {it}\n{it}.decoy()\nfrom foes import {it}\n{it}.attack()\n" for it in specs)
    game = play(main, "\n".join(specs.values()))
    for name in specs:
        assert (game.go(), game.stop["function"]) == (f"{name}.py:2", "attack")
        assert "return 'bite'" in game.do("list")
    assert game.go() == "exit"


def test_the_top_level_of_an_imported_module(play, tmp_path):
    (tmp_path / "enemy.py").write_text("hp = 1\nhp = 2\n")
    assert play("import enemy\n", "enemy.py:2").stops() == ["enemy.py:2"]


def test_a_library_file_does_not_catch_a_breakpoint_meant_for_the_game(play, tmp_path):
    (tmp_path / "foes").mkdir()
    (tmp_path / "foes/decoder.py").write_text(ENEMY)
    assert_stops_in_attack(play("import json\nfrom foes import decoder\ndecoder.attack()\n", "decoder.py:2"))


def test_the_game_may_name_its_modules_as_it_likes(play, tmp_path, monkeypatch):
    monkeypatch.delenv("HITSTOP_KEY")  # the key file takes more imports
    names = [
        "protocol",
        "breakpoints",
        "platform",
        "queue",
        "select",
        "noise",
        "token",
        "random",
        "configparser",
    ]
    for name in names:
        (tmp_path / f"{name}.py").write_text(ENEMY)
    game = play("".join(f"import {name}\n{name}.attack()\n" for name in names), "attack")
    assert game.stops() == [f"{name}.py:2" for name in names]


def test_the_source_shown_is_what_the_game_runs(play, tmp_path):
    (tmp_path / "enemy.py").write_text(ENEMY)
    game = play("import enemy\nopen('enemy.py', 'w').write('# rewritten')\nenemy.attack()\n", "enemy.py:2")
    game.go()
    assert "return 'bite'" in game.do("list")
    assert "differs from what the game runs" in game.do("list")


def test_a_full_path_to_another_game_on_this_machine_does_not_match(play, tmp_path, tmp_path_factory):
    other = tmp_path_factory.mktemp("other") / "main.py"
    other.write_text("print('another game')\n")
    assert play("print('this game')\n", f"{other}:1").stops() == []
