"""A running game whose source a test edits."""

MAIN = """\
import time
import rules
from rules import *

print("started", flush=True)
while True:
    time.sleep(0.001)
"""


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


class Editing:
    def __init__(self, game, name):
        self.game = game
        self.file = game.folder / name

    def save(self, *pairs):
        text = self.file.read_bytes().decode()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        self.file.write_bytes(text.encode())

    def reload(self, *pairs):
        self.save(*pairs)
        return self.game.do("reload")

    def value(self, expression):
        return self.game.value(expression)
