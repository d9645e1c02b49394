"""`why` with keys that are objects, and with a change that was undone within its tick."""

from support.replay import write_game

GAME = """
    import dataclasses, enum
    from hitstop.game_agent import tick
    class Sprite:
        pass
    class Side(enum.Enum):
        LEFT = Sprite()
    @dataclasses.dataclass(frozen=True)
    class Cell:
        x: int
    class World:
        def __init__(self):
            self.hits = {}
    world, sprites, table, lives = World(), [Sprite()], {}, 3  # @start
    for frame in range(16):
        if frame in (5, 6):
            sprites.insert(0, Sprite())
            world.hits[sprites[0]] = table[sprites[0], sprites[-1]] = frame  # @born
            table[Side.LEFT] = table[Cell(1)] = frame  # @values
        if frame == 7:
            table[made := lambda: 0] = 0  # @again
        if frame == 10:
            world.hits[sprites[1]] += 10  # @hit
            world.hits[sprites[0]] += 10
            sprites.reverse()
            lives -= 1  # @lost
        if frame == 12:
            lives += 5
            lives -= 5  # @undone
        tick()
    """


def test_keys_that_are_objects_and_a_change_that_was_undone(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, GAME))
    game.go("tick 15")

    def ask(command):
        return game.go(command), game.stop["tick"], game.stop["new"]

    assert ask("why lives") == ("undone", 12, "2")
    assert [ask("why")[1:] for _ in range(2)] == [(12, "7"), (10, "2")]
    assert ask("why table[made]") == ("again", 7, "0")
    assert ask("why table[Side.LEFT]") == ask("why table[Cell(1)]") == ("values", 6, "6")
    assert ask("why table[sprites[1], sprites[2]]") == ("born", 5, "5")
    game.go("present"), game.do("watch world.hits[sprites[1]]")
    assert ask("reverse-continue") == ("hit", 10, "15")
    assert not [each for each in game.all("notice") if "the watch on" in each["message"]]
    game.do("unwatch")
    assert ask("why world.hits[sprites[1]]") == ("born", 5, "5")


UNDONE = """
    from hitstop.game_agent import tick
    class Hero:
        def __init__(self):
            self.hp = 1
    def flicker(hero):
        vars(hero)["hp"] = 2
        return vars(hero).update(hp=1)  # @unheard
    def main():
        hero, count = Hero(), 0
        for frame in range(9):
            if frame == 2:
                count += 1
                count -= 1  # @local
            if frame == 4:
                flicker(hero)
            tick()
    main()
    """


def test_a_change_that_was_undone_in_an_old_tick_is_found_however_it_was_made(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, UNDONE))
    game.go("tick 8")
    assert (game.go("why hero.hp"), game.stop["tick"]) == ("unheard", 4)
    game.do("up")
    assert (game.go("why count"), game.stop["tick"]) == ("local", 2)


KINDS = """
    import dataclasses
    from hitstop.game_agent import tick
    @dataclasses.dataclass
    class Cell:
        x: int
    index, place, deep = 4, [1, 2], [[[[Cell(0)]]]]  # @start
    for frame in range(9):
        if frame == 1:
            index /= 1  # @float
            place[0] /= 1  # @item
            deep[0][0][0][0].x = 1
        if frame == 3:
            place = tuple(place)  # @tuple
        index, place = index + 0, place[:]
        tick()
    """


def test_an_equal_value_of_another_type_is_a_change(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, KINDS))
    game.go("tick 8")
    assert game.walk("why place", "why", "why index") == ["tuple", "item", "float"]
    assert game.stop["message"] == "index: 4 → 4.0"
    assert game.go("why deep") == "start" and "of its deepest or longest parts" in game.stop["message"]


def test_an_expression_of_the_users_does_not_seem_to_change_the_screen(start_host, tmp_path):
    source = """
        import pygame
        screen = pygame.display.set_mode((8, 8))  # @made
        for shade in range(9):
            screen.fill((shade, 0, 0))
            pygame.display.flip()
        """
    game = start_host("run", write_game(tmp_path, source), env={"SDL_VIDEODRIVER": "dummy"})
    game.go("tick 2"), game.do("!idle = True"), game.go("tick 2")
    assert game.go("why screen") == "made" and "its pixels were not compared" in game.stop["message"]


def test_a_global_of_the_chosen_frame_is_not_hidden_by_the_main_loops_names(start_host, tmp_path):
    write_game(tmp_path, "speed = count = 0\ndef move():\n    global speed\n    speed += 1\n", "enemy.py")
    source = """
        import enemy
        from hitstop.game_agent import tick
        speed = 50
        def main():
            for count in range(9):
                enemy.move()
                tick()
        main()
        """
    game = start_host("run", write_game(tmp_path, source))
    game.do("break enemy.py:4 if speed == 2"), game.go()
    assert game.result("history speed, count")["values"] == [[1, "(1, 0)"], [2, "(2, 0)"]]
