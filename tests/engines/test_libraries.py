"""Libraries that hold a game's things and draw nothing: pymunk, esper and lupa."""

import pytest

from support.engines import python_apart
from support.replay import write_game

GAME = """
    from dataclasses import dataclass
    import esper, lupa, pymunk

    @dataclass
    class Velocity:
        x: float
        y: float

    @dataclass
    class Position:
        x: float
        y: float

    class Ball:
        def __init__(self):
            self.body = pymunk.Body(1, 1)
            self.body.position = 50, 60
            space.add(self.body, pymunk.Circle(self.body, 5))

    space = pymunk.Space()
    space.add(pymunk.Segment(space.static_body, (0, 100), (200, 100), 1))
    balls = [Ball()]
    esper.create_entity(Velocity(1, 1), Position(10, 20))
    esper.create_entity(Velocity(2, 2))
    esper.delete_entity(esper.create_entity(Position(0, 0)))

    def stop():
        breakpoint()
        pass

    lua = lupa.LuaRuntime()
    table = lua.execute('''
        runs = 0
        local function count() runs = runs + 1 return "" end
        local it = setmetatable({7, hero = {hp = 3}}, {__tostring = count, __pairs = count, __index = count})
        it.hero.home = it
        return it
    ''')
    lua.eval("function(stop) stop() end")(stop)
"""


@pytest.mark.apart
def test_bodies_components_and_tables_show(start_host, tmp_path):
    game = start_host("run", "--python", python_apart(), write_game(tmp_path, GAME))
    game.go()
    rows = {
        group["name"]: game.result(f"entities {group['name']}")["entities"]
        for group in game.result("entities")["entities"]
    }
    assert {name: [(it["name"], it["box"]) for it in each] for name, each in rows.items()} == {
        "balls": [("Ball", [45, 55, 10, 10])],
        "space.bodies": [("Body", [45, 55, 10, 10]), ("Body", [-1, 99, 202, 2])],
        "esper._entities": [("Velocity+Position 1", [10, 20, 0, 0]), ("Velocity 2", None)],
    }
    assert [game.value(f"len({name}) > 0") for name in rows] == ["True"] * 3
    assert game.value(f"{rows['esper._entities'][0]['expression']}[Position]") == "Position(x=10, y=20)"
    assert game.value(rows["space.bodies"][0]["expression"]).startswith("<Body at 50, 60")
    assert len(game.result("minimap")["boxes"]) == 4

    shown = game.do("expand table")
    assert "1 = 7" in shown and "'hero' = <Lua table {" in shown and "'hp': 3" in shown
    for count, is_cut in ((100_000, False), (100_001, True)):
        shown = game.do(f"expand lua.table_from([0] * {count})")
        assert ("only its first 100,000 items" in shown) is is_cut
    assert game.value("lua.eval('runs')") == "0"
    assert game.go() == "exit" and "hitstop:" not in game.output("stderr")
