"""Edits as authors make them. In a text, «old|new» is what the edit changes."""

import sys

import pytest

from support.edited_module import fresh_run, versions
from support.editing import MAIN

EDITS = {
    "a new parameter's default is there for an assignment": (
        """
        def size(a«|, b=2»): return a«| * b»
        SIZE = size(«1|3»)
        """,
        "SIZE",
    ),
    "a default that names a new constant": (
        """
        «|PULL = 4»
        def fall(«|pull=PULL, *, drag=PULL + 1»): return «0|pull + drag»
        """,
        "fall()",
    ),
    "an override comes": ("SPEED = 1\n«|SPEED = 2»", "SPEED"),
    "an override goes": ("SPEED = 1\n«SPEED = 2|»", "SPEED"),
    "an overridden value changes": ("SPEED = «1|5»\nSPEED = 2", "SPEED"),
    "a subclass ceases to hide a value": (
        """
        class Body: speed = 1
        class Boss(Body):
            «speed = 9|pass»
        boss = Boss()
        """,
        "boss.speed",
    ),
    "annotated values": (
        """
        A: int = «1|2»
        B: str = ""
        class Body:
            speed: int = «1|2»
            name: str = ""
        """,
        "A, Body.speed, Body.__annotations__",
    ),
    "dataclasses": (
        """
        from dataclasses import dataclass, field, fields
        from typing import ClassVar
        @dataclass
        class Shot:
            «|LIMIT: ClassVar[int] = 3»
            range: float = float(«1|2»)
            tags: list = field(default_factory=list)
            def far(self): return self.range * «10|20»
        @dataclass(kw_only=True)
        class Rocket(Shot):
            fuel: int = «5|6»
        @dataclass(init=False)
        class Bare:
            size: int = «1|2»
        @dataclass(slots=True, frozen=True)
        class Point:
            x: int = 0
            «|def right(self): return self.x + 1»
        """,
        "Shot().far(), Rocket(), Shot.LIMIT, fields(Shot)[0].default, Bare(), Point().right()",
    ),
    "named tuples and enums": (
        """
        import enum, typing
        class Cell(typing.NamedTuple):
            x: int
            def next(self): return self.x + «1|2»
        class Pair(tuple):
            LIMIT = «1|2»
        class Team(enum.Enum):
            RED = 1
            «|def label(self): return self.name.lower()»
        """,
        "Cell(1).next(), Pair.LIMIT, Team.RED.label()",
    ),
    "kinds of method": (
        """
        import abc, functools
        class Body(abc.ABC):
            «@abc.abstractmethod|»
            def mass(self): return 1
            «|@staticmethod»
            def unit(«self|»): return 2
            @classmethod
            def make(cls): return «0|cls.__name__»
            «|def __class_getitem__(cls, key): return key»
            «|def __len__(self): return 4»
            «|@functools.cached_property»
            def area(self): return 5
            class Part:
                «|def size(self): return 6»
                pass
        """,
        "Body().mass(), Body.unit(), Body.make(), Body[3], len(Body()), Body().area, Body.Part().size()",
    ),
    "decorators": (
        """
        import contextlib, functools
        HANDLERS = {}
        def on(name):
            def register(function): HANDLERS[name] = function
            return register
        @on("hit")
        def hit(): return «1|2»
        «|@on("miss")»
        «|def miss(): return 3»
        @functools.singledispatch
        def size(value): return 0
        @size.register
        def _(value: int): return «4|5»
        @size.register
        def _(value: str): return «6|7»
        @contextlib.contextmanager
        def scene(): yield «8|9»
        """,
        "[call() for call in HANDLERS.values()], size(1), size(''), scene().__enter__()",
    ),
    "one of two lambdas that were alike": (
        """
        calls = []
        calls.append(lambda: «1|2»)
        calls.append(lambda: 1)
        """,
        "[call() for call in calls]",
    ),
    "a lambda goes and another comes": (
        """
        calls = []
        def fill():
            «calls.append(lambda: 1)|calls.append(lambda: 1); print(lambda: 3)»
            calls.append(lambda: 2)
        fill()
        """,
        "[call() for call in calls]",
    ),
    "inside an if": (
        """
        import sys
        if sys.platform == "none":
            SPEED = «1|2»
        elif sys.platform:
            SPEED = «3|4»
            def move(): return «5|6»
            «|def stop(): return 7»
        """,
        "SPEED, move(), stop()",
    ),
    "a class in each branch": (
        """
        if __name__:
            class Pad:
                «|def rumble(self): return 1»
                pass
        else:
            class Pad:
                «|def rumble(self): return 2»
                pass
        """,
        "Pad().rumble()",
    ),
    "a function becomes a generator": ("def waves(): «return [1]|yield 2»", "list(waves())"),
    "a BOM and CRLF": (
        "«|\ufeff»NAME = '«a|é»'«|\r»\ndef text(): return '''«a|b\r»\n'''«|\r»\n",
        "NAME, text()",
    ),
}
if sys.version_info >= (3, 12):
    EDITS["generics"] = (
        """
        class Pool[T]:
            «|def take(self, item: T) -> T: return item»
            def size[U](self, unit: U = «1|2»): return unit
        """,
        "Pool().take(1), Pool().size()",
    )


@pytest.mark.parametrize("name", EDITS)
def test_it_behaves_as_a_fresh_import(modules, name):
    text, expression = EDITS[name]
    old, new = versions(text)
    live = modules(old)
    live.reload(new)
    assert live.value(expression) == repr(eval(expression, fresh_run(new)))
    assert "already" in live.reload(new)


@pytest.mark.parametrize("block", ["if True:", "if len('a'):", "try:"])
def test_state_beside_a_changed_assignment_in_a_block_stays(editing, block):
    ending = "except ImportError:\n    pass\n" * (block == "try:")
    live = editing(f"{block}\n    SPEED = 1\n    score = 0\n{ending}")
    live.game.do("!rules.score = 500")
    live.reload("SPEED = 1", "SPEED = 2")
    assert live.value("SPEED, rules.score") == "(2, 500)"


def test_a_failed_reload_takes_back_a_new_key(editing):
    live = editing("KEYS = {}\n")
    live.save("\n", "\nKEYS['a'] = 1\nBAD = 1 / 0\n")
    assert "ZeroDivisionError" in live.game.error("reload")
    assert live.value("KEYS") == "{}"


def test_a_file_is_reloaded_after_those_that_it_imports(editing, tmp_path):
    (tmp_path / "settings.py").write_text("TILE = 8\n")
    main = MAIN.replace("import rules\n", "from settings import *\nimport rules\nSIZE = TILE\n", 1)
    live = editing("from settings import TILE\nWIDTH = TILE\n", main)
    (tmp_path / "settings.py").write_text("TILE = 9\nGAP = 1\n")
    (tmp_path / "main.py").write_text(main.replace("SIZE = TILE", "SIZE = TILE + GAP"))
    (tmp_path / "extra.py").write_text("def two(): return 2\n")
    live.reload("WIDTH = TILE", "from extra import two\nWIDTH = TILE * two()")
    assert live.value("SIZE, WIDTH") == "(10, 18)"
    (tmp_path / "extra.py").write_text("def two(): return 3\n")
    assert "changed two" in live.game.do("reload extra.py")


TOP_LEVEL = """\
import time
def step(): return 1
if __name__ == "__main__":
    SPEED = 1
    score = 0
    print("started", flush=True)
    while True:
        score += 1
        moved = step() * SPEED
        time.sleep(0.001)
"""


def test_a_main_loop_at_the_top_level(editing):
    live = editing("", TOP_LEVEL, name="main.py")
    live.game.do("!score = 10**6")
    report = live.reload("return 1", "return 2", "SPEED = 1", "SPEED = 3", "0.001", "0.002")
    assert "waits: `while True:` is running, and keeps its old code" in report
    live.game.do("break main.py:10 if moved == 6")
    live.game.go()
    assert live.value("score >= 10**6") == "True"


STEPS = """\
def bonus():
    return 1  # @bonus

def play():
    a = bonus()
    b = bonus()  # @second
    return a + b

print("started")
for turn in range(3):
    print(play())  # @loop
"""


def test_steps_after_reloads_at_a_stop(start_host, tmp_path, tracing):
    (file := tmp_path / "main.py").write_text(STEPS)
    game = start_host("run", "--engine", tracing[0], "main.py", env={"HITSTOP_PLACEMENT": tracing[1]})
    game.do("break main.py:5")
    game.do("break main.py:11 hits 3")
    game.go()
    for count in range(1, 6):
        file.write_text(
            "\n" * count + STEPS.replace("return 1", f"return {count}0").replace("a + b", "b - a")
        )
        game.do("reload")
    lines = [
        (game.go(command), game.stop["line"])[1] for command in ("next", "step", "finish", "next", "c", "c")
    ]
    assert lines == [6, 2 + 5, 6, 7, 5 + 5, 11]
    assert game.output() == "started\n100\n0\n"


def test_reloads_do_not_pile_up(editing):
    live = editing("def speed(): return 0\n")
    live.file = live.game.folder / "main.py"
    for count in range(100):
        live.file.write_text(f"{MAIN}def late(): return {count}\n")
        live.game.do("reload")
    live.game.do("!import gc; gc.collect()")
    texts = "sum(type(it).__name__ == 'Script' and it.path.endswith('main.py') for it in gc.get_objects())"
    assert int(live.value(texts)) < 6


def test_the_report_names_a_stored_callback_that_a_new_override_does_not_reach(editing):
    live = editing(
        "class View:\n    def click(self): pass\nclass Game(View):\n    pass\ncall = Game().click\n"
    )
    report = live.reload("    pass\n", "    def click(self): return 1\n")
    assert "waits: a stored Game.click calls the old View.click" in report


def test_reload_says_when_no_file_can_be_reloaded(editing, tmp_path):
    live = editing("")
    for name in ("main.py", "rules.py"):
        (tmp_path / name).unlink()
    assert "no file that this folder has a copy of" in live.game.error("reload")
