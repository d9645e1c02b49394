"""`boxes`, `pick` and `memory` leave a game as it is, and are right at odd stops."""


def test_following_is_not_noticed_and_answers_hold_mid_frame_and_after_a_crash(run):
    game = run("screen/touchy.py")
    assert "has not finished a frame" in game.error("pick 1 1")
    game.go("tick 2")
    assert "`blit = screen.blit`" in game.do("pick 15 15")
    game.do("boxes on sizes")
    game.go("tick 2")
    game.seen("notice", where=lambda event: "`blit = screen.blit`" in event["message"])
    game.do("boxes on")
    game.do(f"tbreak {game.spec('made')}")
    assert game.go() == "made"
    assert game.do("pick 15 15").startswith("Shot, which the game has dropped")

    game.go("tick")
    game.do("!pygame.display.flip()")
    found = game.result("pick 15 15")
    assert (found["entity"]["name"], found["line"]) == ("Shot 4", game.line("shot"))
    game.do("!notes[0] = _.name")
    game.do("memory notes.pop()")
    game.do("expand [notes.pop()]")

    game.go("tick 2")
    assert ["what you typed" in game.do(f"flame {tick}") for tick in (3, 5)] == [False, True]

    game.go()
    assert game.stop["message"] == "ValueError: 8"
    assert game.result("pick 15 15")["entity"]["name"] == "Shot 8"
    assert game.result("memory shots[1]")["holders"] == ["notes, in main", "shots[1], in fail"]
    game.go("goto end")
    assert (game.value("shots[1]"), game.all("diverged")) == ("['4', 1, 2, 3, 4, 5, 6]", [])
    assert game.result("pick 15 15")["entity"]["name"] == "Shot 8"
    assert "Shot 8" in game.do("entities shots")
