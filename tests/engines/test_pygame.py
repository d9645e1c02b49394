"""What is particular to pygame's window."""

import shutil

from support.engines import FOLDER
from support.needs import need_module
from support.replay import write_game
from support.screen import eventually

WAITING = """
    import threading, pygame
    screen, heard = pygame.display.set_mode((200, 100), pygame.RESIZABLE), []
    pygame.display.flip()
    while "b" not in heard:
        if (event := pygame.event.wait()).type == pygame.KEYDOWN:
            heard.append(event.unicode)
            pygame.display.flip()
            print(heard, screen.get_size(), flush=True)
    breakpoint()
    pass
"""

PEEKING = """
    import pygame
    pygame.display.set_mode((200, 100))
    keys, heard = (pygame.KEYDOWN, pygame.KEYUP), []
    while "a" not in heard:
        if pygame.event.peek(keys):
            heard += [it.unicode for it in pygame.event.get(keys, pump=False)] or ["nothing"]
        pygame.display.flip()
        pygame.time.wait(20)
    print(heard[0], flush=True)
"""


def test_peek_sees_none_of_our_keys(start_host, screen, tmp_path):
    need_module("pygame")
    game = start_host("run", write_game(tmp_path, PEEKING), env=screen.env)
    game.go("tick 3")
    game.send("continue &")
    screen.point_at(50, 50)
    game.value("0")  # at a tick's end, so the stop is over
    screen.do("key", "F9")
    game.landing()
    assert game.stop["reason"] == "pause"
    game.send("continue &")
    screen.do("keydown", "a")
    assert (game.landing(), game.output()) == ("exit", "a\n")


def test_under_cocoas_rule_only_the_main_thread_calls_the_window(start_host, screen, tmp_path):
    need_module("pygame")
    game = start_host("run", shutil.copy(FOLDER / "pygame_threads.py", tmp_path), env=screen.env)
    game.script = tmp_path / "pygame_threads.py"
    game.set("drawn")
    assert game.go() == "drawn"
    assert "only the main thread may call the window" in game.error("print pygame.event.pump()")
    game.do("!note_pumps()")
    eventually(lambda: game.value("pumps") != "set()", "the window is served")
    screen.ping()
    assert game.value("pumps") == "{'MainThread'}"
    assert "hitstop:" not in game.output("stderr")


def test_a_game_that_waits_for_an_event_serves_its_own_stop(start_host, screen, tmp_path):
    need_module("pygame")
    game = start_host("run", write_game(tmp_path, WAITING), env=screen.env)
    game.go("tick")
    game.send("continue &")
    screen.point_at(50, 50)
    screen.do("keydown", "a")  # so that the game hears it, whenever the stop ends
    game.wait_for_output("['a']")
    screen.do("keyup", "a")
    game.go("pause")
    name = "threading.get_ident() == threading.main_thread().ident"
    eventually(lambda: game.value(name) == "True", "the game's thread evaluates")
    screen.do("key", "x", "windowsize", "--sync", screen.window(), 300, 200)
    screen.ping()
    game.do("!heard.append('user')")
    game.send("continue &")
    screen.do("keydown", "b")
    game.landing()
    screen.do("keyup", "b")
    assert game.value("heard") == "['a', 'user', 'b']"
    game.go("goto 3")
    assert (game.stop["past"], game.value("heard")) == (True, "['a', 'user', 'b']")
    assert game.value("screen.get_size()") == "(300, 200)" and not game.all("diverged")
