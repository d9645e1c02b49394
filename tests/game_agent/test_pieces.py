"""Python that the game compiles from a file in another language."""

import pytest

from support.replay import write_game

SCRIPT = """\
init python:
    def roll(n):
        bonus = n + 1

        return bonus * 2

label start:
    $ gold = roll(2)
    "You have some gold."
    python:
        gold += 1
        gold += 2
    return
"""
# As Ren'Py does: each piece is parsed by itself, moved to its lines, and compiled before any runs.
GAME = """
    import ast, sys, textwrap

    def piece(first, last):
        lines = open("script.rpy").read().splitlines(True)[first - 1 : last]
        text = textwrap.dedent("".join(lines)).removeprefix("$ ")
        if sys.argv[1] == "tree":
            tree = compile(text, "script.rpy", "exec", ast.PyCF_ONLY_AST)
            return compile(ast.increment_lineno(tree, first - 1), "script.rpy", "exec")
        return compile("\\n" * (first - 1) * (sys.argv[1] == "padded") + text, "script.rpy", "exec")

    pieces, store = [piece(2, 5), piece(8, 8), piece(11, 12)], {}
    for each in pieces:
        exec(each, store)
    breakpoint()
    exec(pieces[2], store)
    print(store["gold"])
"""


@pytest.fixture
def story(start_host, tmp_path):
    def story(way):
        (tmp_path / "script.rpy").write_text(SCRIPT)
        return start_host("run", write_game(tmp_path, GAME), way)

    return story


def reasons(game):
    return game.do("breakpoints")


@pytest.mark.parametrize("way", ["tree", "padded"])
def test_a_breakpoint_lands_only_on_its_own_line(story, way):
    game = story(way)
    for spec in ("script.rpy:4", "script.rpy:7", "script.rpy:9", "script.rpy:12", "script.rpy:40", "roll"):
        game.do(f"break {spec}")
    assert game.walk("continue", "continue", "continue") == ["script.rpy:3", "script.rpy:5", "script.rpy:12"]
    assert game.value("gold") == "7" and "gold += 2" in game.do("list")
    assert "is not in" in game.error("jump 8")
    assert game.go().startswith("game.py")
    said = reasons(game)
    assert "starts at line 7 of" in said and "starts at line 9 of" in said and "has only 13 lines" in said
    game.do("break script.rpy:11")
    assert game.walk("continue", "next", "continue") == ["script.rpy:11", "script.rpy:12", "exit"]
    assert game.output() == "12\n"


def test_pieces_that_count_from_their_own_first_line_take_no_line_of_the_file(story):
    game = story("bare")
    game.do("break script.rpy:1")
    game.do("break script.rpy:2")
    assert game.go().startswith("game.py")
    assert "only a function's name" in reasons(game)
    assert game.go() == "exit"
