"""The real `hitstop` in a pseudo-terminal, and its screen as an emulator shows it.

with Terminal(["run", "game.py"], tmp_path, size=(160, 50)) as terminal:
    terminal.wait_for("RUNNING")
    terminal.command("pause")
    terminal.show("Breakpoints")
    terminal.press("down", "space")
    terminal.wait_for("disabled")
"""

import os
import re
import sys
import time

import pyte

from .host import PATIENCE, hitstop_with
from .needs import lacking

# After these the UI goes on without the game.
_WAITS = "tui.ui._STEP_SECONDS", "tui.completion._PATIENCE_SECONDS", "features.rewind._PATIENCE_SECONDS"
_PATIENT_HITSTOP = hitstop_with(dict.fromkeys(_WAITS, PATIENCE))
_END_OF_REDRAW = b"\x1b[?2026l"
_KEYS = {
    "enter": "\r",
    "tab": "\t",
    "space": " ",
    "backspace": "\x7f",
    "escape": "\x1b",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "home": "\x1b[H",
    "end": "\x1b[F",
    "delete": "\x1b[3~",
    "pageup": "\x1b[5~",
    "pagedown": "\x1b[6~",
    "s-tab": "\x1b[Z",
    "s-f8": "\x1b[19;2~",
    "s-f5": "\x1b[15;2~",
    "s-f11": "\x1b[23;2~",
    **{f"f{number}": f"\x1bO{code}" for number, code in enumerate("PQRS", 1)},
    **{f"f{number}": f"\x1b[{code}~" for number, code in enumerate([15, 17, 18, 19, 20, 21, 23, 24], 5)},
    **{f"c-{letter}": chr(code) for code, letter in enumerate("abcdefghijklmnopqrstuvwxyz", 1)},
}


class Terminal:
    def __init__(self, arguments, folder, size=(80, 24), env=None, program=_PATIENT_HITSTOP):
        """`arguments` are those of `hitstop`; `--port 0` is added."""
        if sys.platform == "win32":
            lacking("a POSIX pseudo-terminal")
        import pexpect

        self._pexpect = pexpect
        self.screen = pyte.Screen(*size)
        self.raw = b""  # all that the program has written
        self._shown_bytes = 0
        self._lines = {}
        self._stream = pyte.ByteStream(self.screen)
        self.process = pexpect.spawn(
            program[0],
            [*program[1:], "--port", "0", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
            dimensions=size[::-1],
        )
        self.process.delaybeforesend, self.process.ptyproc.delayafterclose = None, 0
        self.wait_for(" › ")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    # Reading.

    @property
    def lines(self):
        columns, rows = range(self.screen.columns), range(self.screen.lines)
        for y in self.screen.dirty:
            row = self.screen.buffer[y]
            self._lines[y] = "".join([row[x].data for x in columns])
        self.screen.dirty.clear()
        return [self._lines[y] for y in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def status(self):
        return self.lines[-2]

    def row(self, text):
        """The first row that holds it."""
        return self.lines[self.find(text)[1]]

    def find(self, text):
        """The cell where it starts, as (x, y). It waits for the text to appear."""
        self.wait_for(text)
        y = next(y for y, line in enumerate(self.lines) if text in line)
        cells = [self.screen.buffer[y][x].data for x in range(self.screen.columns)]
        return next(x for x, cell in enumerate(cells) if cell and "".join(cells[x:]).startswith(text)), y

    def cell(self, text):
        """Its first cell, with pyte's `fg`, `bg`, `bold` and `reverse`."""
        x, y = self.find(text)
        return self.screen.buffer[y][x]

    def read(self, timeout):
        """Takes in what comes within that time. False once the program has gone."""
        try:
            data = self.process.read_nonblocking(1 << 16, timeout)
        except self._pexpect.TIMEOUT:
            return True
        except self._pexpect.EOF:
            self._show_up_to(len(self.raw))
            return False
        self.feed(data)
        return True

    def catch_up(self):
        """Takes in the redraw that is under way, if there is one."""
        while self.read(0.02) and self._shown_bytes < len(self.raw):
            pass

    def feed(self, data):
        """The screen never shows half a redraw."""
        self.raw += data
        if (end := self.raw.rfind(_END_OF_REDRAW, self._shown_bytes)) >= 0:
            self._show_up_to(end + len(_END_OF_REDRAW))

    def _show_up_to(self, end):
        self._stream.feed(self.raw[self._shown_bytes : end])
        self._shown_bytes = end

    def wait_until(self, condition, what="the condition"):
        deadline, is_alive = time.monotonic() + PATIENCE, True
        while not (found := condition()):
            assert is_alive and time.monotonic() < deadline, f"waited in vain for {what}:\n{self.text}"
            is_alive = self.read(0.1)
        assert "a fault in" not in self.text, self.text
        return found

    def wait_for(self, *texts):
        """Until all are on the screen at once."""
        self.wait_until(lambda: all(text in self.text for text in texts), texts)

    def wait_for_match(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.text, re.MULTILINE), pattern)

    def wait_until_gone(self, text):
        self.wait_until(lambda: text not in self.text, f"{text!r} to go")

    def wait_for_exit(self):
        deadline = time.monotonic() + PATIENCE
        while self.read(0.1):
            assert time.monotonic() < deadline, f"it did not exit:\n{self.text}"
        return self.process.wait()

    # Acting.

    def type(self, text):
        self.process.send(text)

    def press(self, *names):
        """Characters, or names such as enter, f10 and c-c. Wait for Esc's effect before the next key."""
        self.type("".join(name if len(name) == 1 else _KEYS[name] for name in names))

    def command(self, line):
        """Goes to the prompt, wherever the focus is, and gives a command."""
        self.click(2, self.screen.lines - 1)
        self.type(line + "\r")

    def show(self, title):
        """Brings a pane to the front and gives it the focus."""
        for digit in "1234567890":
            self.type(digit)
            self.wait_until(lambda digit=digit: self.focused.startswith(digit), f"pane {digit}")
            if self.focused == f"{digit} {title}":
                return
        raise AssertionError(f"there is no pane {title}")

    @property
    def focused(self):
        """The digit and title of the pane that has the focus."""
        for row in self.screen.buffer.values():
            cells = [row[x] for x in range(self.screen.columns)]
            lit = "".join(cell.data for cell in cells if cell.bold and cell.bg == "005f87")
            if found := re.match(r" (\d [A-Z][\w -]*?) ( |$)", lit):
                return found[1]
        return ""

    def click(self, x, y):
        self.type(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def click_on(self, text):
        self.click(*self.find(text))

    def scroll(self, x, y, notches):
        self.type(f"\x1b[<{64 + (notches > 0)};{x + 1};{y + 1}M" * abs(notches))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.screen.erase_in_display(2)
        self.process.setwinsize(rows, columns)
        self.wait_until(lambda: self.lines[-1].startswith(" › "), "a redraw")

    def close(self):
        if self.process.isalive():
            self.process.kill(15)
            self.wait_for_exit()
        self.process.close()
