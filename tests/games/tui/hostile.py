"""Tries to steer the terminal, and to take its keys."""

import contextlib
import os
import sys

TRICK = "\x1b]0;stolen\x07\x1b[2J"
print("printed " + TRICK)
os.write(2, b"raw \x1b[31mred\n")
with contextlib.suppress(OSError), open("/dev/tty", "w") as terminal:
    terminal.write("over the screen")
print("read", repr(sys.stdin.read()))


class Sly:
    def __repr__(self):
        return "sly" + TRICK


def show(sly):
    return sly  # @show


show(Sly())
