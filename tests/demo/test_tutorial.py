"""Follows docs/tutorial.md as it is written."""

import re
import subprocess
from pathlib import Path

from support.host import HITSTOP

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_each_command_gives_what_the_page_shows(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*HITSTOP, "demo", "--port", "0"], cwd=tmp_path, **pipes) as host:
        transcript = []

        def give(command):
            host.stdin.write(f"{command}\nlibraries off\n")
            host.stdin.flush()
            start = len(transcript)
            while (line := host.stdout.readline()) != "steps skip library code\n":
                assert line and not line.startswith("error"), [*transcript, line]
                transcript.append(line)
            return "".join(transcript[start:])

        try:
            blocks = re.findall(r"```(text|diff)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL)
            assert len(blocks) > 4
            give("tick 310")
            for kind, block in blocks:
                follow(block, give) if kind == "text" else edit(block, "".join(transcript))
        finally:
            host.terminate()


def follow(block, give):
    for step in block.split("› ")[1:]:
        command, *shown = step.splitlines()
        answer = give(command)
        for line in shown:
            assert re.search("^" + ".*".join(map(re.escape, line.split("…"))), answer, re.MULTILINE), answer


def edit(diff, transcript):
    path = Path(re.search(r"Crater runs from (.*)", transcript)[1], "world.py")
    old, new = (line[1:] for line in diff.splitlines())
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
