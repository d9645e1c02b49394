import os
import re
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from support.host import HITSTOP, PATIENCE
from support.terminal import Terminal


def demo(folder, *options, **popen):
    popen = popen or {"stdin": subprocess.DEVNULL}
    done = subprocess.run(
        [*HITSTOP, "demo", *options], cwd=folder, capture_output=True, text=True, timeout=PATIENCE, **popen
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "error:" not in done.stdout
    return done.stdout


def stops(transcript):
    return re.findall(r"^stopped at \S+ in (\S+) \((\w+)", transcript, re.MULTILINE)


def test_with_no_terminal_it_plays_the_tour_and_leaves_no_file(tmp_path, monkeypatch):
    for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("HITSTOP_KEY")
    *steps, (_, last_reason) = stops(demo(tmp_path, "--port", "0"))
    assert steps == [
        *[("Tank.fire", "breakpoint"), ("Tank.fire", "step"), ("Tank.fire", "step")],
        *[("World.shoot_down", "breakpoint"), ("World.explode", "step")],
    ]
    assert last_reason == "tick"
    assert os.listdir(tmp_path) == []


def test_the_tour_takes_its_options_and_gives_the_breakpoints_file_back(tmp_path):
    (tmp_path / "mine.txt").write_bytes(b"# mine\r\noff Tank.hurt")
    python = os.path.relpath(sys.executable, tmp_path)
    text = demo(
        tmp_path, "--port", "0", "--engine", "settrace", "--python", python, "--breakpoints", "mine.txt"
    )
    assert "settrace)" in text and "Tank.hurt" in text and len(stops(text)) == 6
    assert (tmp_path / "mine.txt").read_bytes() == b"# mine\r\noff Tank.hurt"


def test_the_tour_plays_with_port_8000_taken_and_an_input_that_never_ends(tmp_path):
    reading, writing = os.pipe()
    with socket.socket(type=socket.SOCK_DGRAM) as taken, open(reading) as silence, open(writing, "w"):
        with suppress(OSError):  # then it is taken already
            taken.bind(("127.0.0.1", 8000))
        assert len(stops(demo(tmp_path, stdin=silence))) == 6


def test_piped_commands_take_the_place_of_the_tour(tmp_path):
    reading, writing = os.pipe()
    with open(writing, "w") as commands:  # first, since the demo waits only a second for them
        commands.write("break Saucer.update\ncontinue\nprint world.wave\n")
    with open(reading) as commands:
        text = demo(tmp_path, "--port", "0", stdin=commands)
    assert stops(text) == [("Saucer.update", "breakpoint")]
    assert "\n1\n" in text


def test_with_json_it_is_line_mode(start_host):
    host = start_host("demo")
    host.do("break World.send_wave")
    host.go()
    assert (host.stop["function"], host.quit()) == ("World.send_wave", 0)


@pytest.mark.posix("a pty")
def test_in_a_terminal_the_hud_pane_follows_the_game(tmp_path):
    (tmp_path / "first.txt").write_text("World.send_wave")
    with Terminal(["demo", "--breakpoints", "first.txt"], tmp_path, (160, 50)) as terminal:
        terminal.wait_for("STOPPED")
        terminal.show("HUD")
        # The loop runs on, but the world waits for the test once the first saucer is down.
        terminal.command(
            "!self.update = lambda keys, it=self: len(it.saucers) == 2 or World.update(it, keys)"
        )
        terminal.command("continue")
        terminal.wait_until(lambda: not terminal.focused, "the pane to lose the focus, and the cursor's bar")
        terminal.wait_for("armour 1", "houses 5")
        assert terminal.cell("armour 1").fg == "80ff00"
        assert terminal.find("houses 5")[0] == terminal.find("armour 1")[0] + 2
        terminal.wait_for("saucers 2", "RUNNING")
