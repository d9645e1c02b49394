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
    for frame in range(100):
        for _ in range(200):  # too much to trace unasked
            pass
        if frame in (5, 6):
            sprites.insert(0, Sprite())
            world.hits[sprites[0]] = table[sprites[0], sprites[-1]] = frame  # @born
            table[Side.LEFT] = table[Cell(1)] = frame  # @values
        if frame == 7:
            del table[Cell(1)]  # @deleted
            table[Cell(1)] = table[made := lambda: 0] = 0  # @again
        if frame == 90:
            world.hits[sprites[1]] += 10  # @hit
            world.hits[sprites[0]] += 10
            sprites.reverse()
            lives -= 1  # @lost
        if frame == 93:
            lives += 5
            lives -= 5  # @undone
        tick()
    """


def test_keys_that_are_objects_and_a_change_that_was_undone(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, GAME))
    game.go("tick 99")

    def ask(command):
        return game.go(command), game.stop["tick"], game.stop["new"]

    assert ask("why world.hits[sprites[1]]") == ("hit", 90, "15")
    assert ask("why") == ("born", 5, "5") and "nothing changed" in game.error("why")
    game.go("goto 10")
    assert ask("why table[sprites[1], sprites[2]]") == ("born", 5, "5")
    game.go("goto 10")
    assert ask("why table[made]") == ("again", 7, "0")
    assert ask("why table[Cell(1)]") == ("again", 7, "0") and ask("why") == ("deleted", 7, "<not set>")
    assert ask("why table[Side.LEFT]") == ("values", 6, "6")

    game.go("present")
    assert ask("why lives") == ("lost", 90, "2") and "`why --exact`" in game.stop["message"]
    assert ask("why --exact") == ("undone", 93, "2") and "exact" not in game.stop["message"]
    game.go("present"), game.do("watch world.hits[sprites[1]]")
    assert ask("reverse-continue") == ("hit", 90, "15")
    game.go("goto 88")
    assert ask("continue") == ("hit", 90, "15")
