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
