import shutil
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pygame.examples import aliens

from support.editing import MAIN, Editing

RULES = '''\
import dataclasses
import enum
import functools

GRAVITY = 9
score = 0


def twice(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args) * 2

    return wrapper


def jump(height=1, pull=GRAVITY, seen=[]):
    """Up."""
    seen.append(height)
    return height + pull


@twice
def damage():
    return 10


@functools.cache
def cost():
    return 20


def counter(step):
    unused = 7

    def count():
        return step + 30

    return count


def waves():
    while True:
        yield 40


class Body:
    def mass(self):
        return 1


class Player(Body):
    speed = 3

    def __init__(self):
        self.__hp = 5

    def run(self):
        return self.speed + 50

    def mass(self):
        return 2

    @property
    def hp(self):
        return self.__hp + 60


@dataclasses.dataclass
class Shot:
    range: int = 100


class Team(enum.Enum):
    RED = 1


player = Player()
callbacks = [player.run, counter(1), lambda: 70]
wave = waves()
'''


def test_everything_that_holds_a_function_gets_the_new_code(editing):
    live = editing(RULES, MAIN.replace("import *", "import *\nfrom rules import jump as leap"))
    assert live.value("cost()") == "20"
    report = live.reload(
        *("return 10", "return 11", "* 2", "* 3", "return 20", "return 21", "+ 30", "+ 31"),
        *("+ 50", "+ 51", "+ 60", "+ 61", ": 70", ": 71", "height + pull", "height - pull", "Up.", "Down."),
    )
    assert (
        live.value("damage(), cost(), [call() for call in callbacks], player.hp")
        == "(33, 21, [54, 32, 71], 66)"
    )
    assert live.value("leap(), leap.__doc__") == "(-8, 'Down.')"
    assert "changed Player.run" in report
    assert "waves" not in report


def test_an_assignment_runs_again_only_if_its_text_changed(editing):
    live = editing(RULES)
    live.game.do("!rules.score = 500; jump(); first = player")
    report = live.reload("GRAVITY = 9", "GRAVITY = 12", "speed = 3", "speed = 4", "int = 100", "int = 200")
    assert live.value("GRAVITY, rules.GRAVITY, rules.score, rules.player is first") == "(12, 12, 500, True)"
    assert live.value("player.run(), jump(), jump.__defaults__[2], Shot().range") == "(54, 13, [1, 1], 200)"
    assert "ran `GRAVITY = 12`" in report


def test_new_things_appear_and_removed_ones_go(editing):
    live = editing(RULES)
    additions = dedent("""
        import math


        class Boss(Player):
            def run(self):
                return math.floor(super().run() / 2)


        player = Player()""")
    methods = (
        "    @hp.setter\n    def hp(self, hp):\n        self.__hp = hp + super().mass()\n\n\n@dataclasses"
    )
    live.reload(
        "\nplayer = Player()",
        additions,
        "\n@dataclasses",
        methods,
        "    def mass(self):\n        return 2\n",
        "",
    )
    live.game.do("!player.hp = 0")
    assert live.value("Boss().run(), player.hp, player.mass()") == "(26, 61, 1)"


def test_a_method_can_begin_and_cease_to_use_super(editing):
    live = editing(RULES)
    live.game.do("!mass = player.mass")
    live.reload("return 2\n", "return super().mass() + 100\n")
    assert live.value("mass()") == "101"
    live.reload("super().mass() + 100", "3")
    assert live.value("mass()") == "3"


def test_the_report_says_what_must_wait(editing):
    live = editing(RULES)
    report = live.reload(
        "yield 40", "yield 41", "step + 30", "step + unused", "wave = ", "print('again')\nwave = "
    )
    assert "waits: waves has a live generator" in report
    assert "waits: counter.count needs values from the call that made it" in report
    assert "waits: `print('again')` is not run again" in report
    assert live.value("next(wave), next(waves()), callbacks[1](), counter(1)()") == "(40, 41, 31, 8)"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def cost():", "def cost(:", "line 29: SyntaxError"),
        ("wave = waves()", "wave = 1 / 0", "line 80: ZeroDivisionError"),
        ("RED = 1", "RED = 2", "line 74: the members of Team cannot change"),
        ("range: int = 100", "size: int = 100", "line 70: the fields of Shot cannot change"),
        ("speed = 3", "__slots__ = ()", "line 52: the __slots__ of Player cannot change"),
        ("height=1", "height=missing", "line 17: NameError"),
    ],
)
def test_a_change_that_cannot_be_applied_leaves_the_game_as_it_was(editing, old, new, cause):
    live = editing(RULES)
    live.save("GRAVITY = 9", "GRAVITY = 1", "+ 50", "+ 0", old, new)
    assert f"rules.py, {cause}" in live.game.error("reload")
    assert (
        live.value("GRAVITY, rules.GRAVITY, player.run(), jump(), wave.__name__") == "(9, 9, 53, 10, 'waves')"
    )
    live.reload(new, old)
    assert live.value("player.run()") == "3"


LOOP = """\
import time

def update(turn):
    speed = 1
    return speed  # @update

def main():
    print("started", flush=True)
    for turn in range(10**9):
        update(turn)
        time.sleep(0.001)  # @loop

main()
"""


def test_a_breakpoint_follows_its_statement_and_an_old_frame_shows_its_old_source(
    editing, tracing, monkeypatch
):
    monkeypatch.setenv("HITSTOP_PLACEMENT", tracing[1])
    live = editing("", LOOP, ("--engine", tracing[0]), "main.py")
    game = live.game
    (game.folder / "breakpoints.txt").write_text("main.py:5  # why\noff main.py:4\n")
    assert game.landing() == "update"
    game.do("break main.py:11")
    report = live.reload(
        "    speed = 1\n", "    boost = 1\n    speed = 1\n    speed += boost\n", "0.001", "0.002"
    )
    assert "waits: main is running" in report
    assert (game.folder / "breakpoints.txt").read_text() == "main.py:7  # why\noff main.py:5\nmain.py:13\n"
    game.go()
    assert (game.stop["function"], game.stop["line"]) == ("main", 11)
    assert ">   11          time.sleep(0.001)" in game.do("list")
    assert (game.go(), game.value("speed")) == ("update", "2")
    assert "speed += boost" in game.do("list")
    assert "pending" not in game.do("breakpoints")


def test_reload_auto(editing):
    live = editing(RULES)
    live.game.do("reload auto")
    live.save("return 10", "return (")
    assert "SyntaxError" in live.game.wait_for("error")["message"]
    live.save("return (", "return 4")
    assert "changed damage" in live.game.wait_for("notice")["message"]
    assert live.value("damage()") == "8"


def test_reload_auto_does_not_take_a_file_that_an_editor_has_emptied_for_now(editing):
    live = editing(RULES)
    live.game.do("reload auto")
    live.game.do("!rules.score = 500")
    live.file.write_text("")
    (live.game.folder / "main.py").write_text(MAIN + "# saved later\n")
    assert live.game.wait_for("notice")["message"] == "reloaded main.py"
    live.file.write_text(RULES.replace("return 10", "return 4"))
    live.game.wait_for("notice")
    assert live.value("damage(), rules.score") == "(8, 500)"


def test_reload_auto_does_not_take_a_file_that_is_emptied_while_another_reloads(editing, tmp_path):
    (tmp_path / "first.py").write_text("done = 0\n")
    live = editing(RULES, "import first\n" + MAIN)
    live.game.do("reload auto")
    (tmp_path / "first.py").write_text("done = open('rules.py', 'w').close()\n")
    assert "rules.py\n" not in live.game.wait_for("notice")["message"]
    assert live.value("rules.damage()") == "20"


def test_aliens_keeps_its_score(start_host, tmp_path):
    shutil.copy(aliens.__file__, tmp_path)
    shutil.copytree(f"{aliens.main_dir}/data", tmp_path / "data")
    live = Editing(game := start_host("run", "aliens.py"), "aliens.py")
    game.do("break Player.move")
    game.go()
    game.do("!SCORE = 42")
    live.reload("speed = 10", "speed = 25", "direction * self.speed, 0)", "self.speed, 0)")
    game.go()
    before = int(game.value("self.rect.x"))
    game.go()
    assert (int(game.value("self.rect.x")) - before, game.value("SCORE")) == (25, "42")


NUMBER = st.integers(0, 3)
FUNCTION = st.builds(
    "{0}def NAME(SELFx={1}{2}):\n{3}    return {4}\n".format,
    st.sampled_from(["", "# a comment\n\n"]),
    NUMBER | st.just("SPEED"),
    st.sampled_from(["", ", y=2", ", *, z=[1]"]),
    st.sampled_from(["", "    x += 1\n", "    def inner(): return x\n    x = inner() * 2\n"]),
    st.sampled_from(
        ["x", "x + SPEED", "(lambda k: k + x)(1)", "[x for _ in 'ab']", "helper(x)", "sorted(locals())"]
    ),
)


@st.composite
def modules(draw):
    def some(names, self):
        chosen = draw(st.permutations(names))[: draw(st.integers(1, len(names)))]
        return "".join(draw(FUNCTION).replace("NAME", name).replace("SELF", self) for name in chosen)

    methods = "".join(f"    {line}\n" for line in some(["a", "b", "c"], "self, ").splitlines())
    helper = f"def helper(x):\n    return x * {draw(NUMBER)}\n"
    return f"SPEED = {draw(NUMBER)}\n{helper}{some(['f', 'g', 'h'], '')}class Thing:\n{methods}"


BEHAVIOUR = "{{n: call() for of in ({module}, {thing}) for n in 'abcfgh' if (call := getattr(of, n, 0))}}"


def test_after_any_series_of_reloads_each_function_behaves_as_in_a_fresh_import(editing):
    live = editing("class Thing: pass", MAIN.replace("import *", "import *\nthing = Thing()"))

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(modules())
    def reload_and_compare(text):
        live.file.write_text(text)
        live.game.do("reload")
        fresh = type(pytest)("fresh")
        exec(text, vars(fresh))
        expected = eval(BEHAVIOUR.format(module="fresh", thing="fresh.Thing()"), {"fresh": fresh})
        assert live.value(BEHAVIOUR.format(module="rules", thing="thing")) == repr(expected)

    reload_and_compare()
