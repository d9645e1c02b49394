import shutil

import pytest
from pygame.examples import aliens


def changes(game):
    return [(place, game.stop["message"]) for place in iter(game.go, "exit")]


@pytest.mark.parametrize("name", ["plain", "slotted", "guarded"])
def test_one_objects_attribute_from_any_thread(debug, name):
    game = debug("live/writers.py", at="ready")
    assert not game.result(f"watch {name}.hp")["slow"]
    assert changes(game) == [("hurt", f"{name}.hp: 10 → 7"), ("poison", f"{name}.hp: 7 → 1")]
    assert game.stop["reason"] == "watch"


@pytest.mark.parametrize(
    ("expression", "place", "change"),
    [
        ("plain.rect.x", "move", "0 → 1"),
        ("plain.rect", "move", "Rect(0, 0, 8, 8) → Rect(1, 0, 8, 8)"),
        ("plain.inventory", "append", "[] → ['key']"),
        ("score", "score", "0 → 5"),
        ("stats['deaths']", "deaths", "0 → 1"),
        ("stats['kills']", "kills", "<not set> → 2"),
    ],
)
def test_what_changes_in_place_works_too_and_the_reply_says_that_it_is_slower(
    debug, expression, place, change
):
    game = debug("live/writers.py", at="ready")
    assert "slower" in game.do(f"watch {expression}")
    assert changes(game) == [(place, f"{expression}: {change}")]
    assert game.output() == "ready\nfreed\nend\n"


def test_a_watch_follows_its_path_when_an_object_on_it_is_replaced(run):
    game = run("live/writers.py", at="ready")
    game.do("watch plain.body.hp")
    assert changes(game) == [("body", "plain.body.hp: 10 → 4")]


def test_a_stop_is_in_the_writers_frame_and_steps_on_from_there(debug):
    game = debug("live/writers.py", at="ready")
    game.do("watch plain.hp")
    game.do("watch score")
    assert (game.go(), game.value("damage")) == ("hurt", "3")
    game.do("unwatch plain.hp")
    assert game.walk("continue", "next") == ["score", "deaths"]


@pytest.mark.parametrize(
    "condition", ["new < 5", "plain.hp < 5", "hp == 1 and old == 7", "'damage' not in dir()"]
)
def test_a_condition(run, condition):
    game = run("live/writers.py", at="ready")
    game.do(f"watch plain.hp if {condition}")
    assert game.stops() == ["poison"]


def test_log_records_the_writers(run):
    game = run("live/writers.py", at="ready")
    game.do("watch plain.hp log")
    assert game.stops() == []
    assert game.logs() == [
        f"plain.hp: 10 → 7 in hurt at {game.spec('hurt')}",
        f"plain.hp: 7 → 1 in poison at {game.spec('poison')}",
    ]


def test_the_object_is_as_before_and_unwatch_leaves_no_trace(run):
    game = run("live/writers.py", at="ready")
    for name in ("plain", "slotted", "guarded"):
        game.do(f"watch {name}.hp log")
    assert game.value("type(plain) is Plain, pickle.dumps([slotted, guarded]) == before[0]") == "(True, True)"
    game.set("end")
    assert (game.go(), game.output()) == ("end", "ready\nfreed\n")
    assert "its object is gone" in game.seen("notice")["message"]
    game.do("unwatch")
    assert game.value("[dict(vars(kind)) for kind in (Plain, Guarded)] == before[1]") == "True"


def test_bad_watches_are_refused_with_the_cause(run):
    game = run("live/writers.py", at="hurt")
    assert "has no attribute 'mana'" in game.error("watch victim.mana")
    assert "damage is a local value" in game.error("watch damage")
    assert "`history` and `when`" in game.error("watch abs(damage)")
    assert "usage" in game.error("watch victim.hp if")
    game.do("!big = list(range(20_000))")
    assert "more than 10,000 items" in game.error("watch big")


def test_who_moves_a_sprite_in_aliens(start_host, tmp_path):
    shutil.copy(aliens.__file__, tmp_path)
    shutil.copytree(f"{aliens.main_dir}/data", tmp_path / "data")
    game = start_host("run", "aliens.py")
    game.do("break Alien.update")
    game.go()
    game.do("delete all")
    game.do("watch self.rect.x")
    game.go()
    assert (game.stop["reason"], game.stop["function"]) == ("watch", "Alien.update")
    assert "self.rect.move_ip" in next(row for row in game.do("list").splitlines() if row.startswith(">"))


def test_a_property_that_reads_another_object(debug):
    game = debug("live/sly.py", at="tick")
    assert not game.result("watch hero.hp")["slow"]
    assert changes(game) == [("through", "hero.hp: 9 → 8")]


def test_a_write_through_the_objects_dict_is_named(run):
    game = run("live/sly.py", at="ready")
    game.do("watch hero.mana")
    assert changes(game)[0] == ("through_dict", "hero.mana: 5 → 4")


def test_a_setter_that_raises_after_its_write(run):
    game = run("live/sly.py", at="raises")
    game.do("watch hero.level")
    assert changes(game) == [("raises", "hero.level: 4 → 3")]


def test_a_getter_that_takes_a_lock_is_refused(run):
    assert "would hang" in run("live/sly.py", at="ready").error("watch hero.gold")


def test_several_objects_of_a_class_and_a_setattr_of_the_games_own(run):
    game = run("live/sly.py", at="next_write")
    for expression in ("hero.stats.hp", "mixed.hp", "first.range", "second.range"):
        game.do(f"watch {expression}")
    assert [message for _, message in changes(game)] == [
        "mixed.hp: 10 → 1",
        "first.range: 1 → 2",
        "second.range: 1 → 2",
    ]
    assert game.output() == "1\n"


def test_the_users_own_write_to_a_running_game_is_no_news(run):
    game = run("ticks/loop.py")
    game.go("tick")
    game.do("watch world.player.name")
    game.send("continue &")
    game.do("!world.player.name = 'bob'")
    game.go("tick 3")
    assert game.stop["reason"] == "tick"


def test_an_object_that_holds_a_list_and_a_group_of_sprites(run):
    game = run("live/sly.py", at="mixed")
    assert game.result("watch thief.bag")["slow"]
    game.do("watch thief.foes")
    places, messages = zip(*changes(game), strict=True)
    assert places == ("bag", "joins", "leaves")
    assert messages[0].endswith("; changed: items")


@pytest.mark.wine_lacks("numpy aborts on import")
def test_a_watched_array_can_still_be_resized(debug):
    game = debug("live/arrays.py", at="argument")
    game.set("attribute")
    game.set("coroutine")
    game.do("watch cells[0]")
    assert "no variable of the game's holds this array" in game.error("watch cells.copy()[0]")
    assert (game.go(), game.stop["message"].count("→")) == ("local_write", 1)
    assert game.go() == "attribute"
    assert "its array has left the variables" in game.seen("notice")["message"]
    game.do("watch cells[0] if new > old")
    assert (game.go(), "raised" in game.stop["message"]) == ("attribute_write", False)
    assert game.go() == "coroutine"
    game.do("watch grid.level")
    assert (game.go(), game.stop["message"]) == ("coroutine_write", "grid.level: 0 → 2")
    assert (game.go(), game.output()) == ("exit", "end\n")
