"""The four panes, in a real terminal."""

import pytest

from support.host import GAMES
from support.terminal import Terminal


@pytest.fixture
def terminal(tmp_path):
    with Terminal(["run", GAMES / "ticks/loop.py"], tmp_path, size=(140, 40)) as terminal:
        terminal.wait_for("RUNNING")
        yield terminal


@pytest.mark.posix("a pty")
def test_the_graph_and_displays_are_live(terminal):
    terminal.command("display count % 7")
    terminal.wait_for_match(r"count % 7 = \d +[▁-█]{8}")
    terminal.show("Timeline")
    terminal.wait_for_match(r"\d+ fps  median [\d.]+  p99 [\d.]+  worst [\d.]+ ms")
    terminal.wait_for_match("┤[▁-█]{20}")
    terminal.press("-")
    terminal.wait_for("2× slower")
    terminal.press("t")
    terminal.wait_for("STOPPED")


@pytest.mark.posix("a pty")
def test_an_entity_opens_in_the_inspector(terminal):
    terminal.show("Entities")
    terminal.wait_for("▸ world.walls (2)")
    terminal.press("enter")
    terminal.wait_for("Door at 450, 450")
    terminal.command("!world.walls[1].rect = 7, 8, 9, 9")
    terminal.click_on("Door at 7, 8")
    terminal.wait_for("(7, 8, 9, 9)")


@pytest.mark.posix("a pty")
def test_a_box_on_the_minimap_opens_in_the_inspector(terminal):
    terminal.show("Minimap")
    terminal.wait_for("■ Wall 1", "■ Player 1")
    terminal.command("!world.walls.append(Wall(0, 0))")
    terminal.wait_for("■ Wall 2")
    terminal.click(1, 2)
    terminal.wait_for("(0, 0, 50, 50)")


@pytest.mark.posix("a pty")
def test_a_list_says_how_many_rows_are_out_of_sight(terminal):
    terminal.show("Entities")
    terminal.wait_for("▸ world.walls (2)")
    terminal.command("!world.walls += [Wall(0, 0) for _ in range(60)]")
    terminal.wait_for("▸ world.walls (62)")
    terminal.click_on("▸ world.walls")
    terminal.wait_for_match(r"↓ \d+")
    terminal.press("end")
    terminal.wait_for_match(r"↑ \d+")
