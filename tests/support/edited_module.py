"""One of many small modules that are imported into one game, and edited there."""

import itertools
import re
from ast import literal_eval
from textwrap import dedent

_numbers = itertools.count()


def versions(text):
    """The text before and after an edit. In it, «old|new» is what changes."""
    return [re.sub(r"«(.*?)\|(.*?)»", side, dedent(text), flags=re.DOTALL) for side in (r"\1", r"\2")]


def fresh_run(text):
    names = {"__name__": __name__}
    exec(text.encode(), names)
    return names


class EditedModule:
    def __init__(self, game, text):
        self.game, self.name = game, f"part{next(_numbers)}"
        self.file = game.folder / f"{self.name}.py"
        self.file.write_bytes(text.encode())
        self._names = f"vars(sys.modules[{self.name!r}])"
        game.do(f"!importlib.invalidate_caches(); importlib.import_module({self.name!r})")

    def play(self, statements):
        self.game.do(f"!exec({statements!r}, {self._names})")

    def value(self, expression):
        return self.game.value(f"eval({expression!r}, {self._names})")

    def literal(self, expression):
        """The value itself, by way of a file, since `print` cuts a long one short."""
        self.play(f"__import__('pathlib').Path('value.txt').write_text(repr({expression}))")
        return literal_eval((self.game.folder / "value.txt").read_text())

    def reload(self, text):
        self.file.write_bytes(text.encode())
        return self.game.do(f"reload {self.file.name}")

    def refusal(self, text):
        self.file.write_bytes(text.encode())
        return self.game.error(f"reload {self.file.name}")

    def drop(self):
        self.game.do(f"!sys.modules.pop({self.name!r})")
        self.file.unlink()
