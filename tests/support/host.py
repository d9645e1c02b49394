"""A real `hitstop --json` process, and games that join it."""

import json
import os
import queue
import random
import re
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import psutil

from hitstop.debugger_host.commands import parse

from .consoles import OWN_CONSOLE, interrupt
from .forked_host import ForkedHost

GAMES = Path(__file__).parent.parent / "games"
HITSTOP = [sys.executable, "-P", "-m", "hitstop.debugger_host"]
PATIENCE = int(os.environ.get("HITSTOP_PATIENCE", 60))  # only a failing test ever waits this long


def hitstop_with(constants):
    """The command, with other values for some of the host's constants, as in {"tui.ui._STEP_SECONDS": 60}.

    Where the host gives up on a slow game by design, a test of something else must not meet that limit.
    """
    lines = []
    for path, value in constants.items():
        module, _, name = path.rpartition(".")
        lines.append(f"import hitstop.debugger_host.{module} as part; part.{name}; part.{name} = {value}")
    return [sys.executable, "-P", "-c", "\n".join([*lines, "import hitstop.debugger_host.__main__"])]


def markers(path):
    """`# @name` comments, by name, so that no test holds a line number."""
    lines = Path(path).read_text("utf-8").split("\n")
    return {name: number for number, line in enumerate(lines, 1) for name in re.findall(r"# @(\w+)", line)}


def free_port():
    """One that stays free: it is below the range from which the system gives ports to the other tests."""
    for port in random.SystemRandom().sample(range(10_000, 32_000), 100):
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError("no port is free")


def _games_of(host):
    """The process that each waits in."""
    games = []
    with suppress(psutil.Error):
        for child in psutil.Process(host.pid).children(recursive=True) if host.poll() is None else ():
            with suppress(psutil.Error):
                games += [child] * any(word.endswith("job.py") for word in child.cmdline())
    return games


class Host:
    def __init__(self, arguments, folder, env=None, *, is_forked=False):
        self.folder = Path(folder)
        self.env = os.environ | (env or {})
        self.events = []  # all that have been read, in order
        self.stop = None  # the last `stopped` event
        self.script = None  # whose markers `spec` and `line` use
        self.games = []
        self.patience = PATIENCE
        self._early_stops = []  # of a running game, which came before the answer that armed them
        self._after_answer = deque()  # read on the way to the last command's end, and not waited for yet
        self._unread = queue.SimpleQueue()
        if is_forked:
            self.process = ForkedHost(arguments, folder, self.env)
        else:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | OWN_CONSOLE
            self.process = subprocess.Popen([*HITSTOP, *arguments], cwd=folder, env=self.env, **pipes)
        threading.Thread(target=self._read, daemon=True).start()
        self.port = self.wait_for("listening")["port"]

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._unread.put(line)
        self._unread.put(None)

    def send(self, command):
        self._early_stops.clear()
        self._write(command)

    def _write(self, command):
        self._after_answer.clear()
        self.process.stdin.write(command.encode() + b"\n")
        self.process.stdin.flush()

    def wait_for(self, *kinds, where=lambda event: True, expects_fault=False):
        """The next event of one of these kinds."""
        if "stopped" in kinds and (early := next(filter(where, self._early_stops), None)):
            self._early_stops.remove(early)
            return early
        while self._after_answer:
            if (event := self._after_answer.popleft())["event"] in kinds and where(event):
                return event
        heard_at = time.monotonic()
        while True:
            try:
                line = self._unread.get(timeout=max(heard_at + self.patience - time.monotonic(), 0))
            except queue.Empty:
                line = None
            assert line, f"no {kinds} event came; the last were {self.events[-8:]}"
            event = json.loads(line)
            self.events.append(event)
            assert expects_fault or b"a fault in" not in line, event
            if event["event"] != "progress":  # which a search that hangs sends for ever
                heard_at = time.monotonic()
            if event["event"] == "stopped":
                self.stop = event
            if event["event"] in kinds and where(event):
                return event

    def seen(self, kind, where=lambda event: True):
        """The first such event, whether or not it has come yet."""
        found = next(filter(where, self.all(kind)), None)
        return found if found and found not in self._after_answer else self.wait_for(kind, where=where)

    def all(self, kind):
        return [event for event in self.events if event["event"] == kind]

    def result(self, command):
        """The `result` event of a command that must succeed."""
        event = self._answer(command, parse(command).command.name)
        assert event["event"] == "result", event
        return event

    def do(self, command):
        return self.result(command)["value"]

    def error(self, command):
        """The message of a command that must fail."""
        event = self._answer(command)
        assert event["event"] == "error", event
        return event["message"]

    def _answer(self, command, name=None):
        """An error names no command, and may be a game's own news. So a result of that name goes first."""
        start = len(self.events)
        self._write(f"{command}\nsleep 0")
        self.wait_for("result", where=lambda event: event["command"] == "sleep")
        events = self.events[start:-1]
        answers = [at for at, event in enumerate(events) if event["event"] in ("result", "error")]
        assert answers, f"{command} gave no answer: {events}"
        at = ([at for at in answers if name and events[at].get("command") == name] or answers)[-1]
        if command.startswith(("break", "enable", "watch", "catch", "!")):
            self._early_stops += [event for event in events if event["event"] == "stopped"]
        self._after_answer += [event for event in events[at + 1 :] if event not in self._early_stops]
        return events[at]

    def value(self, expression):
        return self.do(f"print {expression}")

    def go(self, command="continue"):
        """Run the game. Returns the marker where it stopped, `FILE:LINE` if there is none, or "exit"."""
        self.send(command)
        return self.landing()

    def landing(self):
        event = self.wait_for("stopped", "exited")
        if event["event"] == "exited":
            return "exit"
        path = Path(event["file"])
        names = {number: name for name, number in markers(path).items()} if path.is_file() else {}
        return names.get(event["line"], f"{path.name}:{event['line']}")

    def walk(self, *commands):
        return [self.go(command) for command in commands]

    def stops(self):
        """Every stop from here to the game's end."""
        return list(iter(self.go, "exit"))

    def line(self, marker):
        return markers(self.script)[marker]

    def spec(self, marker):
        return f"{self.script.name}:{self.line(marker)}"

    def set(self, marker, clauses=""):
        return self.result(f"break {self.spec(marker)} {clauses}")

    def output(self, stream="stdout"):
        text = "".join(event["text"] for event in self.all("output") if event["stream"] == stream)
        return text.replace(os.linesep, "\n")

    def wait_for_output(self, text, stream="stdout"):
        if text not in self.output(stream):
            self.wait_for("output", where=lambda _: text in self.output(stream))

    def logs(self):
        return [event["message"] for event in self.all("log")]

    @property
    def flags(self):
        return ["+debuggerhostname", "localhost", "+debuggerport", str(self.port)]

    def start_game(self, *arguments, launcher=True, env=None, flags=None, **popen):
        """A game that this host did not start, as from another terminal."""
        command = [sys.executable, *(["-m", "hitstop.game_agent"] * launcher), *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.folder, "env": self.env | (env or {}), "text": True} | pipes | popen
        self.games.append(subprocess.Popen([*command, *(flags or self.flags)], **options))
        return self.games[-1]

    def quit(self):
        """End the input, read to the end, and return the host's exit code."""
        self.process.stdin.close()
        while line := self._unread.get(timeout=PATIENCE):
            self.events.append(json.loads(line))
        return self.process.wait(PATIENCE)

    def interrupt(self):
        interrupt(self.process)

    def close(self):
        games = _games_of(self.process) if sys.platform == "win32" else []  # there `terminate` is a kill
        self.process.terminate()
        for game in games:
            with suppress(psutil.Error):
                game.kill()
        try:
            self.process.wait(PATIENCE)  # first, or it would wait for a dead game to take its goodbye
        finally:
            self.process.kill()
            for game in self.games:
                game.kill()
                game.wait()
