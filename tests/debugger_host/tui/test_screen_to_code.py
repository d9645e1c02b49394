"""Picking, filtering and flames, in a real terminal."""

import pytest

from support.host import GAMES
from support.terminal import Terminal


@pytest.mark.posix("a pty")
def test_from_the_picture_to_the_entity_and_from_the_timeline_to_the_flame(tmp_path):
    (tmp_path / "breakpoints.txt").write_text("Ghost.draw if tick == 9")
    with Terminal(["run", GAMES / "screen/scrolling.py"], tmp_path, size=(140, 50)) as terminal:
        terminal.wait_for("stop at scrolling.py:29 (breakpoint, tick 9)")
        terminal.command("watch frame")
        terminal.wait_for("watch 1: frame, now 9")
        terminal.command("continue")
        terminal.wait_for_match(r"\(watch, tick 10\): frame: 9 → 10")

        terminal.show("Entities")
        terminal.wait_for("▸ crowd (3)")
        terminal.press("/")
        terminal.type("TWIN")
        terminal.press("enter")
        terminal.wait_for("with 'TWIN'", "Thing twin at 1070, 10")
        terminal.wait_until_gone("▸ crowd (3)")

        terminal.show("Timeline")
        terminal.press("left", "i")
        terminal.wait_for("tick 9 took", "own  function")
        terminal.press("escape")
        terminal.command("rewind off")

        terminal.show("Picture")
        terminal.wait_for("400×200")
        row = terminal.lines[top := next(y for y, line in enumerate(terminal.lines) if "▀▀▀▀" in line)]
        cell = 400 / row.count("▀")
        terminal.click(row.index("▀") + int(116 / cell), top + int(70 / cell / 2))
        terminal.wait_for("drawn at scrolling.py:29 in Ghost.draw")
