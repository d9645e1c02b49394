"""The past has the live game's very places: after a jump, in like turns of a loop, and across a reload."""

import os

import pytest

from support.host import markers
from support.replay import replay, write_game

DOUBT = "cannot tell which turn"


def start(start_host, tmp_path, text, tracing=None):
    options, env = (("--engine", tracing[0]), {"HITSTOP_PLACEMENT": tracing[1]}) if tracing else ((), {})
    game = start_host(
        "run", *options, "--record", "run.hitstop", script := write_game(tmp_path, text), env=env
    )
    game.script = script
    return game


def doubts(game):
    return sum(DOUBT in each["message"] for each in game.all("notice"))


JUMPS = """
    def play():
        log = []  # @first
        for turn in 1, 2:  # @loop
            log.append("left")  # @left
            log.append("passed")
            log.append(  # @ran
                turn
            )
        return log  # @last
    play()
    """


def test_the_past_has_the_line_that_a_jump_went_to(start_host, tmp_path, tracing):
    game = start(start_host, tmp_path, JUMPS, tracing)
    game.set("left", "if turn == 1")
    assert game.walk("continue", f"jump {game.line('ran')}") == ["left", "ran"]
    assert game.walk("reverse-step", "step", "present") == ["loop", "ran", "ran"]
    assert game.walk("next", "next", f"jump {game.line('loop')}", "next") == ["loop", "left", "loop", "left"]
    assert game.value("log") == "[1]"
    game.set("ran"), game.set("loop", "if False")
    assert game.walk(*["reverse-step"] * 5) == ["loop", "loop", "ran", "loop", "first"]
    assert game.walk("continue", "next", "reverse-continue", "reverse-continue")[:3] == ["ran", "loop", "ran"]
    assert game.stop["reason"] == "start"


TURNS = """
    import threading, time
    def like():
        pass  # @like
    reading, plain, unseen = [iter([0, 0, 0]) for _ in range(3)]
    for _ in reading:
        time.time()
        pass  # @read
    for _ in plain:  # @loop
        like()  # @call
    for _ in unseen:
        pass  # @unseen
    threading.Thread(target=int).start()
    for number in range(3):
        pass  # @threads
    """


def test_a_live_stop_is_found_in_its_own_turn_or_said_to_be_in_doubt(start_host, tmp_path):
    game = start(start_host, tmp_path, TURNS)

    def turn_before(name):
        game.go("reverse-step")
        turn = game.value(f"{name}.__length_hint__()")
        game.go("present"), game.do("delete all")
        return turn

    game.set("read", "hits 2")
    assert game.go() == "read" and turn_before("reading") == "1"
    game.set("call")
    assert game.walk("continue", "continue") == ["call"] * 2 and turn_before("plain") == "2"
    assert not doubts(game)
    # The calls before it were passed without a stop.
    assert game.walk("next", "next", "step") == ["loop", "call", "like"]
    turn_before("plain")
    assert doubts(game) == 1
    game.set("unseen", "hits 3")
    assert game.go() == "unseen" and turn_before("unseen") and doubts(game) == 2
    game.set("threads", "if number == 2")
    assert game.go() == "threads" and game.go("reverse-step") and game.value("number") == "1"
    assert doubts(game) == 2


def test_a_statement_of_the_users_is_replayed_in_its_own_turn(start_host, tmp_path):
    game = start(start_host, tmp_path, "hp = 0\nfor _ in 0, 0, 0, 0:\n    hp *= 2\nprint(hp)\n")
    assert game.walk(*["step"] * 7)[-1] == "game.py:3"
    game.do("!hp = 1")
    assert game.go() == "exit" and game.output() == replay(tmp_path).stdout == "4\n"


ENDINGS = """
    import ctypes, time
    libc = ctypes.CDLL(None)
    spins = 0  # @before
    while not libc.access(b"spin", 0):  # @spin
        spins += 1
    time.time()  # @read
    libc.kill(libc.getpid(), 9)  # @crash
    """


@pytest.mark.posix("its C library")
def test_the_way_back_from_just_before_a_hang_or_a_crash(start_host, tmp_path):
    game = start(start_host, tmp_path, ENDINGS)
    (tmp_path / "spin").touch()
    game.set("spin", "if not spins"), game.set("crash", "if not spins")
    assert game.walk("continue", "reverse-step", "present") == ["spin", "before", "spin"]
    (tmp_path / "spin").unlink()
    assert game.walk("continue", "reverse-step") == ["crash", "read"] and not doubts(game)


RELOADED = """
    from hitstop.game_agent import tick
    def play(turn):
        first = turn  # @first
        second = turn  # @second
    for turn in range(4):
        play(turn)
        tick()
    """


def test_in_a_file_a_breakpoint_stays_with_its_statement_across_a_reload(start_host, tmp_path):
    live = start(start_host, tmp_path, RELOADED)
    live.go("tick 2")
    script, old = live.script, markers(live.script)["second"]
    script.write_text(script.read_text().replace("    first =", "    added = 1\n    more = 2\n    first ="))
    live.do("reload")
    assert live.go() == "exit"
    game = start_host("replay", "run.hitstop")
    game.go("goto 1"), game.do(f"break game.py:{old}")
    moves = ("continue", "continue", "continue", "reverse-continue", "reverse-continue")
    assert [game.go(move) and game.stop["line"] - old for move in moves] == [0, 2, 2, 2, 0]
    game.go("goto end")
    hits = game.result(f"history at game.py:{old + 2} log {{first}}")["values"]
    assert hits == [[turn, str(turn)] for turn in range(4)]


STUCK = """
    import colorsys, ctypes, os
    from hitstop.game_agent import add_engine, engine_kit
    libc, byte = ctypes.CDLL(None), (ctypes.c_char * 1)()
    read, write, releases = libc.read, libc.write, [1]
    pipe = libc.open(b"pipe", os.O_RDWR)
    class Releasing(engine_kit.Engine):
        module = "colorsys"
        def install(self, module, services):
            pass
        def silence(self):  # after the stop has begun, and before it is shown
            if releases:
                write(pipe, b"x", releases.pop()), libc.usleep(200_000)
    def called(_):
        first = 1  # @first
        second = 2
    def leaving():
        write(1, b"again\\n", 6), read(pipe, byte, 1)  # @leaving
    add_engine(Releasing())
    called(write(1, b"stuck\\n", 6) and read(pipe, byte, 1))
    leaving()
    done = True  # @done
    """


@pytest.mark.posix("its C library")
def test_a_step_after_a_pause_misses_nothing_that_the_game_has_run_meanwhile(start_host, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    game = start(start_host, tmp_path, STUCK)
    game.send("continue &")
    game.wait_for_output("stuck")
    assert "first" in game.walk("pause", "step")
    game.send("continue &")
    game.wait_for_output("again")
    assert game.go("pause") == "leaving"
    (tmp_path / "pipe").write_text("x"), game.do("where")
    assert game.go("next") == "done"


def test_a_search_for_like_turns_that_is_cut_short_says_so(start_host, tmp_path):
    game = start(start_host, tmp_path, "turn = 0\nwhile True:  # @loop\n    turn += 1  # @count\n")
    game.set("count", "if turn == 3")
    assert (game.go(), game.go("reverse-step"), game.value("turn")) == ("count", "loop", "3")
    assert "over half a second without reading anything" in game.seen("notice")["message"]
