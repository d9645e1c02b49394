"""Each engine's window, pointer and keys, on a real X server."""

import time

from support.engines import GROUND, each_engine, journal
from support.screen import eventually

YELLOW, MAGENTA, RED = (255, 255, 0), (255, 0, 255), (255, 0, 0)


def step_by_key(game, screen):
    """It also shows that the stopped window has read all that came before."""
    before = game.stop["tick"]
    screen.do("key", "F10")
    game.landing()
    assert (game.stop["reason"], game.stop["tick"]) == ("tick", before + 1)


def bounds(pixels, color):
    found = [(x, y) for y, row in enumerate(pixels) for x, pixel in enumerate(row) if pixel == color]
    xs, ys = zip(*found, strict=True)
    return min(xs), min(ys), max(xs) + 1, max(ys) + 1


@each_engine()
def test_a_stop_leaves_input_time_and_picture_unharmed(play, screen, engine):
    game = play()
    screen.do("keydown", "a", "mousedown", 1)
    game.send("continue &")
    game.wait_for_output("press")
    game.set("half_drawn")
    game.landing()
    game.do(f"delete {game.spec('half_drawn')}")
    heard, travel, ticks = journal(game, "events"), journal(game, "travel"), len(journal(game, "steps"))
    assert heard == ["down a", "press"]

    screen.do("keyup", "a", "mouseup", 1)
    eventually(lambda: screen.is_pointer_free, "the click's grab has ended")
    screen.point_at(500, 400)
    screen.do("click", 1, "key", "b")
    if "pings" not in engine.lacks:
        screen.ping()
    for x in (1390, 100):  # off the screen, where X forgets what a window showed
        screen.do("windowmove", "--sync", screen.window(), x, 100)
    time.sleep(1.5)  # the length of the stop
    eventually(lambda: screen.pixels(300, 300, 1, 1) == [[GROUND]], "the picture is back")
    assert journal(game, "events") == heard

    step_by_key(game, screen)
    game.go("tick 3")
    assert journal(game, "events")[2:] == ["up a", "release"]
    assert journal(game, "travel") == travel
    steps = journal(game, "steps")[ticks:]
    stamps = journal(game, "stamps")  # a step was measured at most two frames before its own
    assert sum(steps) <= stamps[-1] - stamps[ticks - 3] - 1.5
    assert len([tick for tick in journal(game, "alarms") if tick > ticks]) <= sum(steps) / 0.1 + 2

    screen.ask_to_close()
    time.sleep(0.2)  # several turns of the stopped window, which tells nobody of this one
    assert "close" not in journal(game, "events")
    assert game.go() == "exit"
    assert game.output().endswith("close\n")
    assert "hitstop:" not in game.output("stderr")


@each_engine(named="arcade")
def test_stops_inside_key_handlers_lose_no_key(play, screen):
    screen.set_repeating(True)
    game = play()
    game.do("break on_key_press if symbol == key.A")
    game.do("break on_key_release if symbol == key.A")
    for _ in range(2):
        game.send("continue &")
        screen.do("keydown", "a")
        game.landing()
        screen.do("sleep", 0.8, "keyup", "a")  # long enough for it to repeat
        game.go()
        assert game.stop["function"] == "Level.on_key_release"
        game.go("tick 2")
    assert journal(game, "events") == ["down a", "up a"] * 2


@each_engine(having="grab")
def test_a_grabbed_pointer_is_freed_and_given_back(play, screen):
    game = play("grab")
    eventually(lambda: screen.is_pointer_free and screen.is_pointer_shown, "the pointer is free")
    travel = journal(game, "travel")
    for place in ((50, 60), (600, 400)):
        screen.point_at(*place)
        step_by_key(game, screen)
    game.go("tick 2")
    assert journal(game, "travel") == travel

    screen.do("key", "F9")
    eventually(lambda: not screen.is_pointer_shown, "the pointer is hidden again")
    eventually(lambda: not screen.is_pointer_free, "the game has the pointer again")
    screen.do("key", "F9")
    game.landing()
    assert game.stop["reason"] == "pause"
    eventually(lambda: screen.is_pointer_free, "the pointer is free")
    game.go("tick 3")
    assert journal(game, "events") == []  # of our keys
    assert "hitstop:" not in game.output("stderr")


@each_engine(having="focus")
def test_the_game_keeps_its_focus_and_keys_until_the_user_is_back(play, screen):
    game = play("grab")
    window = screen.window()
    game.send("continue &")
    eventually(lambda: not screen.is_pointer_free, "the game has the pointer")
    screen.do("keydown", "a")
    game.wait_for_output("down a")
    game.set("half_drawn")
    game.landing()
    game.do(f"delete {game.spec('half_drawn')}")
    eventually(lambda: screen.is_pointer_free, "the pointer is free")
    screen.repeat("a")
    travel = journal(game, "travel")
    screen.do("mousemove", 1380, 880)
    place = screen.pointer
    game.go("next")
    assert screen.pointer == place

    screen.open_terminal()
    screen.do("keyup", "a")
    place = screen.pointer
    game.walk("tick 3", "tick 3")
    assert (journal(game, "has_focus"), journal(game, "holds_key")) == (True, True)
    assert (journal(game, "events"), journal(game, "travel"), screen.pointer) == (["down a"], travel, place)

    game.send("continue &")
    screen.activate(window)
    game.wait_for_output("up a")
    eventually(lambda: not screen.is_pointer_free, "the game has the pointer again")
    game.go("tick 3")
    assert (journal(game, "has_focus"), journal(game, "holds_key")) == (True, False)
    assert journal(game, "events") == ["down a", "up a"]
    assert "hitstop:" not in game.output("stderr")


@each_engine()
def test_the_overlays_take_their_places(play, screen, engine):
    game = play("overlays")
    pixels = screen.pixels(0, 0, 200, 200)
    crate, first, second = (bounds(pixels, color) for color in (RED, YELLOW, MAGENTA))
    assert (crate[0], crate[2]) == (16 + 24, 16 + 36)
    if "flat_level" not in engine.lacks:
        assert abs(crate[1] - (16 + 12)) <= 1
    assert first[1] > crate[3]
    assert (second[0] - first[0], second[1] - first[1]) == (16, 20)

    game.do("minimap off")
    game.go("tick 3")
    pixels = screen.pixels(0, 0, 200, 200)
    assert bounds(pixels, YELLOW)[:2] == (8 + 2, 8 + 2)
    assert pixels[7][8] == pixels[8][7] == GROUND != pixels[8][8]
    assert all(RED not in row for row in pixels)

    group = game.result("entities")["entities"][0]["name"]
    path = "render/crates" if engine.name == "panda3d" else group
    assert "crates" in path
    (crate,) = game.result(f"entities {path}")["entities"]
    assert game.value(f"type({crate['expression']}).__name__") == "'Crate'"
    assert "hitstop:" not in game.output("stderr")
