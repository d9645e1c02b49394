"""A watch is invisible to the game."""

from support.needs import need_module


def test_classes_and_their_saves_are_as_before(run):
    for name in ("cloudpickle", "dill"):
        need_module(name)
    game = run("live/saves.py", at="ready")
    for name in ("plain", "own", "heir", "data"):
        game.do(f"watch {name}.hp")
    assert game.stops() == ["write"] * 4
    assert (game.output(), game.all("notice")) == ("[]\n", [])


def test_a_replay_of_a_watched_game_that_saves_its_class_does_not_depart(start_host, tmp_path):
    need_module("dill")
    (tmp_path / "game.py").write_text(
        "import dill\n"
        "from hitstop.game_agent import tick\n"
        "class Player:\n"
        "    hp: int = 5\n"
        "player = Player()\n"
        "breakpoint()\n"
        "tick()\n"
        "print(dill.dumps(player))\n"
        "tick()\n"
        "player.hp = 4\n"
        "tick()\n"
        "player.hp = 3\n"
    )
    game = start_host("run", "game.py")
    game.go()
    game.do("watch player.hp")
    assert game.walk("continue", "continue", "reverse-continue") == ["game.py:10", "game.py:12", "game.py:10"]
    of_dills_ctypes = "what the game's native code reads by itself is not recorded"
    assert [it["message"] for it in game.all("notice")] == [of_dills_ctypes]
    game.do("unwatch")
    game.go("present")
    assert game.do("watch") == "no watches"


def test_watches_that_were_set_together_go_back_together(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import tick\n"
        "class Unit: hp = mana = 0\n"
        "def play(hero, foe):\n"
        "    tick()\n"
        "    breakpoint()\n"
        "    hero.hp = 1\n"
        "    foe.hp = 2\n"
        "    tick()\n"
        "    hero.mana = 3\n"
        "    tick()\n"
        "play(Unit(), Unit())\n"
    )
    game = start_host("run", "game.py")
    game.go()
    for each in ("hero.mana", "foe.hp", "hero.hp"):
        game.do(f"watch {each}")
    places = game.walk(*["continue"] * 3, "reverse-continue", "continue")
    assert places == [f"game.py:{line}" for line in (6, 7, 9, 7, 9)]
    assert (game.stop["message"], game.all("notice")) == ("hero.mana: 0 → 3", [])
