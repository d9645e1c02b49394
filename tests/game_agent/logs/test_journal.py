import os
import re
import subprocess
import sys

import pytest

from support.host import GAMES, PATIENCE

BURST = [str(number) for number in range(10_000)]


def messages(text, category):
    return re.findall(rf"\[{category} -> \w+\] (.*)", text)


@pytest.mark.parametrize("ending", ["exit", "raise"])
def test_a_burst_and_the_last_words_are_written_whole_and_in_order(play, saved, ending):
    game = play("burst.py", ending)
    for text in (game.stderr, saved()[0]):
        assert messages(text, "A") == messages(text, "B") == BURST
        assert messages(text, "END") == ["last words"]
        assert ("ValueError: the end" in text) == (ending == "raise")


def test_the_last_words_come_before_the_traceback(play):
    assert play("log('a').info('bye')\n1 / 0").stderr.startswith("[A -> INFO] bye\nTraceback")


@pytest.mark.parametrize(
    "ending",
    [
        "log('a').info('bye'); os._exit(0)",
        "atexit.register(lambda: log('a').info('bye'))",
        "class Last:\n def __del__(self, a=log('a')): a.info('bye')\nlast = Last()",
    ],
)
def test_other_last_words(play, saved, ending):
    game = play(f"import atexit, os\n{ending}")
    assert game.stderr == "[A -> INFO] bye\n"
    assert messages(saved()[0], "A") == ["bye"]


def test_a_game_that_never_calls_log_gets_no_folder(play, tmp_path):
    play("import logging\nlogging.error('own')\nhud('a', 'b')\ncheck(False)")
    assert os.listdir(tmp_path) == ["game.py"]


def test_a_run_that_logs_nothing_leaves_nothing(play, tmp_path):
    play("log('a')")
    assert os.listdir(tmp_path) == ["game.py"]


def test_the_folder_can_be_chosen_after_a_category_was_made(play, saved, tmp_path):
    play("a = log('a')\nconfigure(log_folder='logs/today')\na.info('moved')")
    assert messages(saved("logs/today")[0], "A") == ["moved"]
    assert not (tmp_path / "Saved").exists()


def test_a_folder_that_cannot_be_written_costs_one_warning(play, tmp_path):
    (tmp_path / "Saved").write_text("a file is in the way")
    warning, *entries = play("log('a').info('one')\nlog('b').info('two')").stderr.splitlines()
    assert warning.startswith("hitstop: cannot write a log file in Saved")
    assert entries == ["[A -> INFO] one", "[B -> INFO] two"]


def test_old_files_are_pruned_but_not_a_running_games_nor_the_games_own(play, saved, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.hitstop]\nlog-files = 2\n")
    (tmp_path / "Saved").mkdir()
    (tmp_path / "Saved/scores-20200101-000000-1.log").write_text("[A -> INFO] scores")
    source = "from hitstop.game_agent import log; log('a').info('running'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", source], cwd=tmp_path, **pipes) as running:
        running.stdout.readline()
        for number in range(4):
            play(f"log('a').info('run {number}')")
        running.communicate(b"\n")
    assert sorted(messages(text, "A") for text in saved()) == [["run 2"], ["run 3"], ["running"], ["scores"]]


def test_a_long_run_keeps_only_its_newest_entries(play, saved):
    play("""
        import sys
        sys.modules["hitstop.game_agent.features.logs.log_file"].MOST_BYTES = 100_000
        for number in range(10_000):
            log("a").info("%d", number)
    """)
    newer, older = (messages(text, "A") for text in saved())
    assert 0 < len(older + newer) < 5000
    assert older + newer == BURST[-len(older + newer) :]


@pytest.mark.posix("it has no fork")
def test_a_forked_child_gets_a_file_of_its_own(play, saved):
    game = play("""
        import multiprocessing
        log("a").info("parent")
        child = multiprocessing.get_context("fork").Process(target=log("a").info, args=["child"])
        child.start()
        child.join()
    """)
    assert sorted(messages(game.stderr, "A")) == ["child", "parent"]
    assert sorted(messages(text, "A") for text in saved()) == [["child"], ["parent"]]


@pytest.mark.first
def test_a_console_that_nobody_reads_holds_up_neither_the_game_nor_the_file(saved, tmp_path):
    with subprocess.Popen(
        [sys.executable, GAMES / "logs/burst.py"], cwd=tmp_path, stderr=subprocess.PIPE
    ) as game:
        assert game.wait(PATIENCE) == 0
    assert messages(saved()[0], "A") == BURST
