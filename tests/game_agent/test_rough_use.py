"""Stops in odd places, and a user who never lets the game be."""

import random
import signal

import pytest

from support.host import GAMES


def test_stops_in_odd_places(debug):
    game = debug("core/odd_places.py")
    for marker in ("del", "signal", "deep", "closed", "atexit"):
        game.set(marker)
    places = [(place, bool(game.do("where"))) for place in iter(game.go, "exit")]
    assert places == [
        (place, True) for place in ("del", "signal", "deep", "closed", "deep", "deep", "atexit")
    ]
    assert (game.output(), game.output("stderr")) == ("freed\nsignalled\nbottom\nclosed\n[1, 2]\nbye\n", "")


def test_random_commands_among_threads_that_come_and_go(debug):
    game, chance = debug("core/crowd.py", at="work"), random.Random(1)
    for _ in range(60):
        marker, clause = chance.choice(["work", "worked"]), chance.choice(["", "if n == 7", "hits every 9"])
        game.do("delete all")
        if chance.random() < 0.5:
            game.set(marker, clause)
            assert game.go() == marker
            game.go(chance.choice(["next", "step", "finish"]))
        else:
            game.send("continue &")
            game.set(marker, "if n < 0")
            game.go("pause")
        assert game.stop["file"].endswith("crowd.py")
    game.do("delete all")
    game.do("!running = False")
    assert (game.go(), game.output(), game.output("stderr")) == ("exit", "started\nfinished\n", "")


@pytest.mark.posix("signals")
def test_ctrl_c_in_the_games_own_terminal_ends_a_stop_as_it_would_the_game(start_host, tracing):
    host = start_host()
    host.do("break play")
    flags = [*host.flags, "+debuggerengine", tracing[0]]
    game = host.start_game(GAMES / "core/calls.py", flags=flags, env={"HITSTOP_PLACEMENT": tracing[1]})
    assert host.go() == "first"
    game.send_signal(signal.SIGINT)
    assert (host.seen("exited")["code"], game.wait()) == (130, -signal.SIGINT)
    assert game.stderr.read().endswith("KeyboardInterrupt\n")
