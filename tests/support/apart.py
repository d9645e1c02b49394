"""Questions about a running game of one of the engines apart."""

import ast

from .verdicts import verdict


def picture_of(game, name, width, height):
    """As the terminal UI would get it: the width, the height and the pixels."""
    find = "__import__('sys').modules['hitstop.game_agent.inspection.attributes'].native_of"
    draw = f"(lambda kind, view: view.picture(kind, {name}, {width}, {height}))"
    return ast.literal_eval(game.value(f"{draw}(*{find}({name}))"))


def replayed(game, *words, status=0):
    """What `hitstop replay --verify` or `hitstop test` says of the run so far."""
    game.do("record save run.hitstop")
    code, text = verdict(game, *words)
    assert code == status, text
    return text
