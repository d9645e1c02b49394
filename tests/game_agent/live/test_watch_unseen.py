"""A watch is invisible to the game."""

from support.needs import need_module


def test_classes_and_their_saves_are_as_before(run):
    for name in ("cloudpickle", "dill"):
        need_module(name)
    game = run("live/saves.py", at="ready")
    for name in ("plain", "own", "heir", "data"):
        game.do(f"watch {name}.hp")
    assert game.stops() == ["write"] * 4
    assert (game.output(), game.all("notice")) == ("[]\n0\n", [])


def test_a_replay_of_a_watched_game_that_saves_its_classes_does_not_depart(run):
    need_module("dill")
    game = run("live/saves.py", "checksum", at="ready")
    game.do("watch own.hp")
    assert game.go() == "write"
    assert (game.go("why own.hp"), game.stop["new"]) == ("write", "4")
    assert (game.go("why"), game.stop["new"]) == ("first", "5")
    assert game.all("notice") == []
