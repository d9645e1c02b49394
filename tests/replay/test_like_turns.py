"""A change of the user's in one of several like turns of a loop is replayed there, or not at all."""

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


def test_like_turns_and_the_end_of_a_call(start_host, tmp_path):
    game = start_host("run", "--record", "run.hitstop", script := write_game(tmp_path, GAME))
    game.script = script

    def doubts():
        return sum("cannot tell which turn" in each["message"] for each in game.all("notice"))

    game.set("give"), game.set("first", "hits 1")
    assert game.walk("continue", "finish") == ["give", "call"]
    game.do("!import __main__; __main__.score = 5")  # too late for `got`
    assert game.walk("goto end", "present") == ["call", "call"]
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
    assert doubts() == 1
    assert game.go() == "exit" and game.output() == "0 16\n4\n"
    played = replay(tmp_path)
    assert not played.is_exact and played.stdout == "0 16\n", played
    assert "cannot know in which turn" in str(played)
