"""A change of the user's in one of several like turns of a loop is replayed there, or not at all."""

import re

from support.replay import replay, write_game

GAME = """
    import time
    hp = score = 0
    def bonus():
        return score  # @give
    def main():
        global hp
        got = bonus()  # @call
        for _ in 0, 0, 0:  # @first_loop
            hp *= 2  # @first
        time.time()
        print(got, hp)
        hp = 0
        for _ in 0, 0, 0, 0:
            hp *= 2  # @later
        print(hp)
    main()
    """


def doubts(game):
    """The lines of the changes that are in doubt."""
    found = (re.search(r"which turn of line (\d+) you changed", it["message"]) for it in game.all("notice"))
    return [int(each[1]) for each in found if each]


def test_like_turns_and_the_end_of_a_call(start_host, tmp_path):
    game = start_host("run", "--record", "run.hitstop", script := write_game(tmp_path, GAME))
    game.script = script

    game.set("give"), game.set("first", "hits 1")
    assert game.walk("continue", "finish") == ["give", "call"]
    game.do("!import __main__; __main__.score = 5")  # too late for `got`
    assert game.walk("goto end", "present") == ["call", "call"]
    assert game.go("why score") == "call" and "0 → 5, by your" in game.stop["message"]
    assert game.walk("reverse-step", "present", "reverse-next", "present") == ["give", "call", "call", "call"]
    assert not doubts(game)
    assert game.go() == "first"
    game.do("!hp = 1"), game.do("delete all")
    assert game.walk("next", "next", f"jump {game.line('first_loop')}") == [
        "first_loop",
        "first",
        "first_loop",
    ]
    game.set("later", "hits 3")
    assert game.go() == "later"
    game.do("!hp = 1"), game.do("delete all")
    game.go("reverse-step"), game.go("present")
    assert doubts(game) == [game.line("first"), game.line("later")]
    assert game.go() == "exit" and game.output() == "0 16\n4\n"
    played = replay(tmp_path)
    assert not played.is_exact and played.stdout == "0 16\n", played
    assert "cannot know in which turn" in str(played)


ENDED = """
    from hitstop.game_agent import tick
    unseen, done = iter(range(9)), False
    while not done:
        next(unseen)  # @spin
    for turn in range(3):
        pass  # @plain
    for turn in range(3):
        tick()
    """


def test_a_change_that_ends_its_loop_is_said_to_be_in_doubt(start_host, tmp_path):
    """The replay then runs the same statements as the game did, and no check sees the iterator."""
    game = start_host("run", "--record", "run.hitstop", script := write_game(tmp_path, ENDED))
    game.script = script
    game.set("spin", "hits 3"), game.set("plain", "hits 2")
    assert game.go() == "spin"
    game.do("!done = True")
    assert game.go() == "plain"
    game.do("!done = 1"), game.do("delete all")
    game.walk("tick 2", "goto 1", "goto 2", "present")
    assert doubts(game) == [game.line("spin")]
    assert game.go() == "exit"
    file = start_host("replay", "run.hitstop")
    file.go("tick")
    assert doubts(file) == [game.line("spin")]
