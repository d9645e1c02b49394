import pytest

from support.host import GAMES, markers

LINE = markers(GAMES / "logs/checked.py")["hp"]
REPORT = f"check failed: self.hp >= 0 (hp went negative) at checked.py:{LINE}\n  self.hp = -1"


def test_with_no_host_it_logs_and_raises(play):
    game = play("checked.py")
    assert game.returncode == 1
    assert game.stderr.startswith(f"[CHECK -> ERROR] {REPORT.splitlines()[0]}")
    assert game.stderr.endswith(f"AssertionError: {REPORT}\n")


def test_with_a_host_it_stops_in_the_caller_and_can_go_on_or_be_muted(debug):
    host = debug("logs/checked.py")
    assert host.go() == "hp"
    assert (host.stop["reason"], host.stop["message"], host.value("damage")) == ("error", REPORT, "2")
    assert host.logs() == [REPORT]
    assert host.go() == "hp"
    host.do("mute")
    assert host.stops() == ["other"]
    assert (host.output(), len(host.logs())) == ("went on\n", 3)


def test_unmute_brings_a_check_back(run):
    host = run("logs/checked.py")
    host.go()
    host.do("mute")
    host.do("unmute")
    assert host.go() == "hp"


def test_only_a_check_can_be_muted(run):
    assert "not stopped at a failed check" in run("logs/checked.py", at="hp").error("mute")


def test_the_text_is_what_the_game_loaded_even_beside_a_breakpoint(start_host, tmp_path):
    game = tmp_path / "game.py"
    game.write_text("from hitstop.game_agent import check\ndef f(n):\n    check(n < 0)\nbreakpoint()\nf(1)\n")
    host = start_host("run", "game.py")
    host.do("break game.py:3 if n == 5")
    host.go()
    game.write_text(game.read_text().replace("n < 0", "n > 9"))
    assert host.go() == "game.py:3"
    assert host.stop["message"].startswith("check failed: n < 0 at")


@pytest.mark.parametrize(
    ("call", "text", "values"),
    [
        (
            "check(\n    hp > 0  # alive\n    and (\n        hp < top\n    ),\n)",
            "hp > 0 and (hp < top)",
            "hp=-1 top=9",
        ),
        ("check(hp < 0); check(top < 0); check(hp)", "top < 0", "top=9"),
        ("check(message='', condition='é#' == name)", "'é#' == name", "name='Ann'"),
        ("check(len(grid[top - 9]) == 5)", "len(grid[top - 9]) == 5", "grid=[[1]] top=9"),
        ("check(grid[hp] is None)", "grid[hp] is None", "grid[hp]=[1] hp=-1"),
        ("check(all(hp > top for hp in [1]))", "all(hp > top for hp in [1])", "top=9"),
        ("check(hero.costly > 1)", "hero.costly > 1", "hero=<Hero reads=1>"),
        ("check(hero.is_up())", "hero.is_up()", "hero=<Hero reads=0>"),
        ("(hero\n    .verify(hp > 0))", "hp > 0", "hp=-1"),
    ],
)
def test_the_condition_and_its_values(play, call, text, values):
    game = play(
        "class Hero:\n"
        "    verify = staticmethod(check)\n"
        "    def __init__(self): self.reads = 0\n"
        "    def is_up(self): return False\n"
        "    @property\n"
        "    def costly(self): self.reads += 1; return 0\n"
        "hp, top, name, grid, hero = -1, 9, 'Ann', [[1]], Hero()\n" + call
    )
    head, *rest = game.stderr.partition("AssertionError: ")[2].splitlines()
    assert head.startswith(f"check failed: {text} at game.py:")
    assert " ".join(line.strip().replace(" = ", "=") for line in rest) == values


def test_without_source_it_still_reports_the_message(play):
    assert "check failed (hp is 3) at <string>:1" in play("exec('check(False, \"hp is %d\", 3)')").stderr


def test_in_release_mode_it_does_nothing(play):
    game = play("checked.py", options=["-O"])
    assert (game.stdout, game.stderr) == ("went on\n", "")


def test_in_release_mode_a_game_may_have_each_shown_once(play, saved):
    game = play(
        """
        from hitstop.game_agent import Engine, add_engine
        class Boxes(Engine):
            module = "sys"
            def install(self, module, stage): pass
            def message_box(self, title, text): print("box:", text.splitlines()[0]); return True
        add_engine(Boxes())
        configure(show_failed_checks=True)
        log("game")
        for hp in range(3):
            check(hp > 5)
        """,
        options=["-O"],
    )
    assert (game.returncode, game.stdout) == (0, "box: check failed: hp > 5 at game.py:11\n")
    assert saved()[0].count("check failed") == game.stderr.count("check failed") == 1
