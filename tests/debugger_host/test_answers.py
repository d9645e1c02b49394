"""Answers that are easily a little wrong: odd paths, split text, cuts, and what a restart ends."""

import shutil

import pytest

from support.host import GAMES


def test_a_restart_reports_the_watches_that_it_ends(run):
    host = run("live/recorded.py", "raise", 0, at="work")
    host.do("watch player.rect if new[0] > 3")
    host.do("restart")
    [notice] = host.all("notice")
    assert notice["message"].endswith("started afresh; `watch player.rect if new[0] > 3` sets it again")
    assert host.do("watch") == "no watches"


def test_a_native_crash_names_its_file_as_it_is_spelt(start_host, tmp_path):
    (folder := tmp_path / "Jeu é 遊🎮").mkdir()
    host = start_host("run", shutil.copy(GAMES / "logs/crash.py", folder))
    host.go()
    report = host.seen("log")
    assert report["file"] == str(folder / "crash.py")
    assert f'File "{folder / "crash.py"}"' in report["stack"]


@pytest.mark.parametrize("is_launched", [True, False])
def test_a_crlf_that_comes_in_two_pieces_is_one_line_end(start_host, tmp_path, is_launched):
    (tmp_path / "game.py").write_text("print(end='a\\r', flush=True)\nprint(end='\\nb\\r', flush=True)\n")
    host = start_host("run", "game.py") if is_launched else start_host()
    if not is_launched:
        host.start_game("game.py")
    host.do("break game.py:2")
    host.go()
    host.go()
    host.wait_for_output("b\r")
    assert [each["text"] for each in host.all("output")] == ["a", "\r\nb", "\r"]


def test_break_at_a_stop_takes_a_file_with_an_odd_name(start_host, tmp_path):
    (tmp_path / "jam #2 12:30 log.py").write_text("a = 1\nb = 2\n")
    host = start_host("run", "jam #2 12:30 log.py")
    assert "starts a comment" in host.error("break jam #2/game.py:2")
    host.go("step")
    host.do("break 2")
    assert host.go() == "jam #2 12:30 log.py:2"
