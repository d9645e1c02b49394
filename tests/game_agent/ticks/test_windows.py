"""What is particular to pygame's window and keys. tests/engines has what every engine does."""

import time

from support.screen import eventually


def test_a_key_that_the_game_names_is_the_games(run):
    game = run("ticks/quick_load.py")
    assert game.go() == "exit"
    assert game.output() == "loaded\n"
    assert "F9 goes to the game, since quick_load.py uses it" in str(game.events)


def test_a_full_screen_game_outlives_being_left_in_a_stop(run, screen):
    spoiling = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}  # of freed memory
    game = run("ticks/full_screen.py", env=screen.env | spoiling)
    game.go("tick 2")
    screen.window()
    eventually(
        lambda: game.go("tick 5") and game.value("pygame.key.get_focused()") == "True", "it has the focus"
    )
    before = game.output()
    screen.open_terminal()

    def has_lost_it():  # just after a change of mode, SDL takes its time to believe it
        time.sleep(0.05)  # a stop pumps the window between commands
        return game.value("__import__('inspect').unwrap(pygame.key.get_focused)()") == "False"

    eventually(has_lost_it, "SDL has lost the focus")
    for _ in range(3):
        game.go("tick 5")
        assert game.value("screen.get_width()") in ("800", "1400")
    assert game.output() == before
