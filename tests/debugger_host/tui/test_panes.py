"""Adding a pane is adding one module."""

import shutil
import sys

import pytest

from support.host import GAMES

HOST = """
from hitstop.debugger_host import cli
from hitstop.debugger_host.tui import panes
panes.__path__.append("more_panes")
cli.main()
"""


@pytest.fixture
def probe(play, tmp_path):
    (tmp_path / "more_panes").mkdir()
    shutil.copy(GAMES / "tui" / "probe_pane.py", tmp_path / "more_panes")
    terminal = play(size=(160, 50), program=[sys.executable, "-c", HOST])
    terminal.wait_for("the fight is over")
    assert "watching" not in terminal.text
    terminal.show("Probe")
    return terminal


def test_it_is_told_its_size_clicks_and_visibility(probe):
    probe.wait_for("size 64x14", " watching", "i inspect", r"\x1b[2J")
    x, y = probe.find("size 64")
    probe.click(x + 7, y + 2)
    probe.wait_for("clicked (7, 2)")
    assert " hidden" not in probe.text
    probe.show("Breakpoints")
    probe.wait_for(" hidden")


def test_a_value_that_it_opens_stays_live_while_the_game_runs(probe):
    probe.press("i")
    probe.wait_for("▾ the world", "▸ 'clock'", "RUNNING")
    probe.press("f6")  # a row is gone while a slow game is asked again, and a click would miss it
    probe.wait_for("▾ the world", "▸ 'clock'", "▸ <module>")
    probe.click_on("▸ 'clock'")
    probe.wait_for("[0] = ")
    probe.press("f5")
    probe.wait_until_gone("<module>")
    first = probe.wait_for_match(r"\[0\] = \d+")[0]
    probe.wait_until(lambda: "[0] = " in probe.text and first not in probe.text)
    assert "RUNNING" in probe.status


def test_a_snapshot_is_marked_and_the_log_ends_at_its_tick(probe):
    probe.press("r")
    probe.wait_for("SNAPSHOT, TICK 6", "said at 6", "up to tick 6", "1,234 dropped")
    assert "said at 7" not in probe.text


def test_its_fault_leaves_the_rest_working(probe):
    probe.press("x", "f6")
    while not ("a fault in this pane" in probe.text and "STOPPED" in probe.status):
        assert probe.read(0.1)
