"""Pygame Zero, started by its launcher or by `pgzrun.go()`."""

import pytest

from support.editing import edit
from support.engines import python_apart
from support.replay import write_game

GAME = """
    import pgzrun, pygame
    from rules import HARM

    WIDTH, HEIGHT = 300, 200
    images.cache[images.cache_key("alien", (), {})] = picture = pygame.Surface((20, 40))
    picture.fill("green")
    class Level:
        def __init__(self):
            self.aliens = [Actor("alien", (50, 60)), Actor("alien", (150, 60))]

    level = Level()
    hp = 9

    def hurt():
        global hp
        hp -= HARM  # @hurt

    def update():
        pass

    def draw():
        screen.clear()
        for alien in level.aliens:
            alien.draw()

    clock.schedule_interval(hurt, 0.05)
    pgzrun.go()
"""
pytestmark = pytest.mark.apart


@pytest.mark.parametrize("launcher", ["-m pgzero", ""])
def test_its_names_actors_reloads_and_past(start_host, tmp_path, launcher):
    rules, script = write_game(tmp_path, "HARM = 1\n", "rules.py"), write_game(tmp_path, GAME)
    game = start_host("run", "--python", python_apart(), *launcher.split(), "game.py")
    game.go("tick 2")
    assert game.value("level.aliens, keyboard") == (
        "([<Actor alien at 50, 60>, <Actor alien at 150, 60>], <keys down: none>)"
    )
    assert [it["box"] for it in game.result("entities level.aliens")["entities"]] == [
        [40, 40, 20, 40],
        [140, 40, 20, 40],
    ]
    game.do("pick 150 60")
    assert game.value("_ is level.aliens[1]") == "True"

    game.do("watch hp")
    assert game.walk("continue", "continue") == ["hurt", "hurt"]
    game.do("unwatch hp")
    game.go("tick")
    assert (game.go("why hp"), game.stop["past"]) == ("hurt", True)
    game.go("present")

    edit(rules, "1", "100")
    edit(
        script, "def update", "def on_key_down(key):\n    print('heard', key.name, flush=True)\n\ndef update"
    )
    game.do("reload")
    game.do("!pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_a, mod=0))")
    game.send("continue &")
    game.wait_for_output("heard A")
    assert game.value("HARM, keyboard") == "(100, <keys down: a>)"
    game.go("tick 2")
    game.go(f"goto {game.stop['tick'] - 1}")
    assert game.stop["past"] and game.value("HARM") == "100"
    assert not game.all("diverged") and "hitstop:" not in game.output("stderr")


def test_a_pause_between_events_knows_the_games_names(start_host, tmp_path):
    script = write_game(tmp_path, "score = 3\ndef draw():\n    print('drawn', flush=True)\n")
    game = start_host("run", "--python", python_apart(), "pgzrun", script)
    game.send("continue &")
    game.seen("notice", lambda notice: "without `update`" in notice["message"])
    game.wait_for_output("drawn")
    game.go("pause")
    assert game.value("score") == "3"
