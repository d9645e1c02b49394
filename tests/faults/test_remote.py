"""A game on another machine, by the commands of docs/remote.md. Each machine is a network namespace."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import host as hosts
from support.needs import lacking, need_program

PAGE = Path(__file__).parents[2] / "docs/remote.md"
PROJECT = hosts.GAMES / "faults/frozen"


@pytest.fixture
def machines():
    """The words that run a command on the host's machine, and on the game's. A cable joins the two."""
    for program in ("ip", "unshare", "nsenter"):
        need_program(program)
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        lacking("the right to make a network namespace, which root has")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    start = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(start, **pipes) as desk, subprocess.Popen(start, **pipes) as rig:
        assert desk.stdout.readline() and rig.stdout.readline()
        here, there = (["nsenter", "--net", "--target", str(each.pid)] for each in (desk, rig))
        for machine, command in [
            (here, f"link add cable type veth peer name cable netns {rig.pid}"),
            (here, "address add 192.168.1.20/24 dev cable"),
            (there, "address add 192.168.1.77/24 dev cable"),
            (here, "link set cable up"),
            (there, "link set cable up"),
        ]:
            subprocess.run([*machine, "ip", *command.split()], check=True)
        yield here, there


@pytest.mark.linux("a network namespace")
def test_a_game_on_another_machine_is_debugged_as_the_page_says(machines, tmp_path, monkeypatch):
    here, there = machines
    on_host, on_game = re.findall(r"```sh\n(.*?)\n```", PAGE.read_text("utf-8"), re.DOTALL)
    print_key, listen = (shlex.split(line.removeprefix("hitstop")) for line in on_host.split("\n"))
    mine, theirs = (shutil.copytree(PROJECT, tmp_path / name) for name in ("desk/work", "rig/My Game"))
    monkeypatch.delenv("HITSTOP_KEY")
    monkeypatch.setattr(hosts, "HITSTOP", [*here, *hosts.HITSTOP])
    key = subprocess.check_output([*hosts.HITSTOP, *print_key], text=True).strip()
    host = hosts.Host([*listen, "--json"], mine)
    try:
        host.do("break foes/boss.py:2")
        script = on_game.replace("=KEY", f"={key}").replace("python", f"exec {shlex.quote(sys.executable)}")
        env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "rig")}
        game = subprocess.Popen([*there, "sh", "-c", script], cwd=theirs, env=env, stdout=subprocess.PIPE)
        host.games.append(game)
        assert (host.go(), host.stop["file"]) == ("strike", str(theirs / "foes/boss.py"))
        assert "damage = 3" in host.do("list")
        assert host.go("next") == "hurt"
        host.do("!damage = 4")
        with (mine / "foes/boss.py").open("a") as file:
            file.write("\n\ndef taunt():\n    return 'from the desk'\n")
        assert "reloaded foes/boss.py" in host.do("reload")
        assert host.value("taunt()") == "'from the desk'"
        assert (host.go(), host.logs(), game.communicate()[0]) == ("exit", ["health is 6"], b"6\n")
        assert key not in str(host.events)
    finally:
        host.close()
