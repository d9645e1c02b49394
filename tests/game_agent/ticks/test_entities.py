"""Finding entities, and the minimap."""

import textwrap

import pytest

from support.needs import need_module


@pytest.fixture
def level(start_host, tmp_path):
    def level(text):
        (tmp_path / "game.py").write_text(textwrap.dedent(text) + "\nbreakpoint()\npass\n")
        game = start_host("run", "game.py")
        game.go()
        return game

    return level


def groups(game):
    return {row["name"]: row["count"] for row in game.result("entities")["entities"]}


def test_plain_objects_need_no_set_up(run):
    game = run("ticks/loop.py")
    game.go("tick")
    assert groups(game) == {"world.walls": 2, "(in no group)": 1}
    wall, door = game.result("entities world.walls")["entities"]
    assert (wall["name"], door["name"], door["box"]) == ("Wall", "Door", [450, 450, 50, 50])
    assert game.value(f"{door['expression']} is world.walls[1]") == "True"
    assert len({box["color"] for box in game.result("minimap")["boxes"]}) == 3
    rows = game.do("minimap").split("\n")
    assert "P" in rows[0]
    assert rows[-3].startswith("W")
    assert "D" in rows[-3]


def test_chosen_classes_and_their_subclasses_alone_show(run):
    game = run("ticks/loop.py")
    game.go("tick")
    game.do("!from hitstop.game_agent import minimap; minimap({Wall: 'gray'})")
    boxes = game.result("minimap")["boxes"]
    assert {box["class"]: box["color"] for box in boxes} == {"Wall": "#909090", "Door": "#909090"}


def test_entities_are_found_wherever_a_game_keeps_them(level):
    game = level("""
        class Slotted:
            __slots__ = ("rect",)
            def __init__(self): self.rect = 0, 0, 1, 1
        class Ship(Slotted):
            fleet = set()
            __slots__ = ("shots",)
        Ship.fleet.add(Ship())
        next(iter(Ship.fleet)).shots = [Slotted(), Slotted()]
        rooms = {"cave": {"bats": (Slotted(),)}}
        grid = [[None] * 30 + [Slotted()] for _ in range(40)]
        grid += [[None] * 31 for _ in range(400)]
        grid.reverse()
        rooms["self"] = rooms
    """)
    found = groups(game)
    assert [found[it] for it in ("Ship.fleet", "[*Ship.fleet][0].shots", "rooms['cave']['bats']")] == [
        1,
        2,
        1,
    ]
    assert len(game.result("minimap")["boxes"]) == 44


def test_looking_runs_no_game_code_and_keeps_nothing_alive(level):
    game = level("""
        import weakref
        class Touchy:
            rect = property(lambda self: calls.append("rect"))
            def __getattr__(self, name): calls.append(name)
            def __eq__(self, other): calls.append("eq")
        class Rock:
            def __init__(self, *rect): self.rect = rect
        calls, touchy = [], [Touchy()]
        rocks = [Rock(1, 2, 3, 4), Rock(float("nan"), 0, 1, 1), Rock(1e300, 0, 1, 1), Rock("half made")]
        watch = weakref.ref(rocks[0])
    """)
    assert [box["box"] for box in game.result("minimap")["boxes"]] == [[1, 2, 3, 4]]
    assert groups(game) == {"rocks": 4}
    game.do("!rocks.clear()")
    assert game.value("calls, watch()") == "([], None)"


def test_a_large_level_shrinks_to_fit(level):
    game = level("""
        from hitstop.game_agent import hud, minimap
        from hitstop.game_agent.engines.registry import engines
        class Rock:
            def __init__(self, *rect): self.rect = rect
        rocks = [Rock(-50_000, 0, 10, 10), Rock(50_000, 90_000, 10, 10)]
        minimap({Rock: (255, 0, 0)})
        for number in range(16):
            hud(number, "a row that is far too long for its window " * 4)
        chart, *rows = engines.services.patches(500, 400)
    """)
    assert game.value("chart.x, chart.y, chart.width <= 200, chart.height") == "(16, 16, True, 160)"
    assert game.value(r"chart.rgba.count(b'\xff\0\0\xff')") == "8"
    assert (
        game.value("all(chart.x + chart.width < row.x <= row.x + row.width <= 492 for row in rows)") == "True"
    )
    assert game.value("[row.y for row in rows] == list(range(8, 328, 20))") == "True"


def test_a_named_class_with_only_a_position_is_a_point(level):
    game = level("""
        from hitstop.game_agent import minimap
        class Point:
            def __init__(self): self.x, self.y, self.w, self.h = 5, 6, 20, 20
        marks = [Point()]
    """)
    assert groups(game) == {}
    game.do("!minimap({Point: 'red'})")
    assert [each["box"] for each in game.result("minimap")["boxes"]] == [[5, 6, 0, 0]]


def test_a_bad_colour_or_class_is_named(level):
    game = level("from hitstop.game_agent import minimap")
    assert "'blurple' is no colour" in game.error("!minimap({int: 'blurple'})")
    assert "classes as keys" in game.error("!minimap({'Wall': 'red'})")


@pytest.mark.parametrize(
    ("model", "box"),
    [("loader.loadModel('models/box').node()", [1, 2, 1, 1]), ("CardMaker('card').generate()", [1, 3, 1, 1])],
    ids=["solids from above", "cards from the front"],
)
def test_a_scene_node_under_the_camera_and_with_a_ray_has_its_box(level, model, box):
    need_module("panda3d")
    game = level(f"""
        from direct.showbase.ShowBase import ShowBase
        from panda3d.core import *
        loadPrcFileData("", "load-display p3tinydisplay\\\\naudio-library-name null\\\\nmodel-cache-dir")
        loadPrcFileData("", "display none")  # or it takes the machine's first, which another test may close
        ShowBase(windowType="offscreen")
        thing = camera.attachNewNode({model})
        thing.setPos(1, 2, 3)
        thing.attachNewNode(CollisionNode("ray")).node().addSolid(CollisionRay(0, 0, 0, 0, 0, -1))
    """)
    assert [each["box"] for each in game.result("minimap")["boxes"]] == [pytest.approx(box)]


def test_a_newer_entity_with_a_dead_ones_id_is_said_to_be_another(level):
    """No test can choose an address, so this one files what was listed under the newer one's."""
    game = level("""
        from hitstop.game_agent.features.entities.identity import _listed as _known
        class Ship:
            def __init__(self):
                self.rect = 0, 0, 4, 4
        ships = [Ship()]
    """)
    [listed] = game.result("entities ships")["entities"]
    assert game.value(f"{listed['expression']} is ships[0]") == "True"
    assert "newer one" not in str(game.all("notice"))
    game.do("!ships.append(Ship()); _known[id(ships[1])] = _known[id(ships[0])]; del ships[0]")
    assert game.value("_entity(id(ships[0])) is ships[0]") == "True"
    game.seen("notice", lambda notice: "now gives a newer one" in notice["message"])


PLACED = """
    from collections import deque
    from dataclasses import dataclass
    from typing import NamedTuple

    reads = []

    @dataclass
    class Point:
        x: int
        y: int

    class Arrow:
        def __init__(self, x, y):
            self.x, self.y = x, y
        def __add__(self, other): ...

    class Cell(NamedTuple):
        x: int
        y: int

    class Dot:
        __slots__ = "x", "y"
        def __init__(self, x, y):
            self.x, self.y = x, y

    class Ball:
        def __init__(self, pos):
            self.pos, self.radius, self.goal = pos, 2, Dot(0, 0)

    class Wall:
        def __init__(self):
            self._x, self._y, self.width, self.height = 1, 2, 30, 40

    class Sly:
        x = y = property(lambda self: reads.append("x") or 1)
        def __getattr__(self, name):
            reads.append(name)

    class Nest:
        def __init__(self):
            self.eggs = [Dot(7, 8)]

    path, arrows, cells, sly = [Point(1, 1)], [Arrow(1, 1)], [Cell(1, 1)], [Sly()]
    dots = [Dot(n, 5) for n in range(40)]
    balls = [Ball((10, 20)), Ball(Arrow(30, 40)), Ball([50, 60, 0]), Ball(Point(70, 80))]
    wall = Wall()
    nests = {Nest()}, {(1, 2): Nest()}, {Nest: Nest()}, deque([Nest()])
"""


def test_a_position_makes_an_entity_but_a_point_is_none(level):
    game = level(PLACED)
    found = groups(game)
    nests = {name for name in found if "nests" in name}
    assert {name: found[name] for name in found.keys() - nests} == {
        "dots": 40,
        "balls": 4,
        "(in no group)": 1,
    }
    assert [game.value(name) for name in nests] == ["[<Dot at 7, 8>]"] * 4
    boxes = [row["box"] for row in game.result("entities balls")["entities"]]
    assert boxes == [[x, x + 10, 0, 0] for x in (10, 30, 50, 70)]  # which may be a corner or the middle
    on_map = game.result("minimap")["boxes"]
    assert len(on_map) == 49 and [it["box"] for it in on_map if it["class"] == "Wall"] == [[1, 2, 0, 0]]
    assert game.value("balls[:2], sly") == "([<Ball at 10, 20>, <Ball at 30, 40>], [<Sly>])"
    assert game.value("reads") == "[]"


def test_a_crowd_with_positions_is_still_searched_for_what_it_holds(level):
    game = level("""
        class Picture:
            def __init__(self):
                self.rect = 0, 0, 4, 4
        class Unit:
            def __init__(self):
                self.x, self.y, self.picture = 1, 2, Picture()
        units = [Unit() for _ in range(30)]
    """)
    assert groups(game) == {"units": 30, "(in no group)": 30}


def test_every_groups_name_evaluates_at_a_stop_in_another_module(start_host, tmp_path):
    (tmp_path / "things.py").write_text(
        "class Foe:\n    def __init__(self): self.rect = 1, 2, 4, 4\nfoes = [Foe()]\n"
    )
    (tmp_path / "other.py").write_text("def stop():\n    breakpoint()\n    pass\n")
    (tmp_path / "game.py").write_text(
        "from things import Foe\nimport other\nbosses, speed = [Foe(), Foe()], 1\n"
        "def main():\n    guards = [Foe(), Foe(), Foe()]\n    other.stop()\n    print(len(guards))\nmain()\n"
    )
    game = start_host("run", "game.py")
    game.go()
    found = groups(game)
    assert found == {"things.foes": 1, "bosses": 2, "guards": 3}
    assert {name: int(game.value(f"len({name})")) for name in found} == found
    assert "NameError" in game.error("print speed")
    assert any("frame has no `bosses`" in each["message"] for each in game.all("notice"))
    game.do("!guards.pop()")
    assert game.walk("next", "reverse-next") and game.value("len(guards)") == "2"


def test_a_subclass_of_the_world_of_esper_2_has_its_entities(level, tmp_path):
    """As esper 2.5 stores them; the tests have esper 3."""
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/esper.py").write_text("class World: pass")
    game = level("""
        import sys
        sys.path.append("site-packages")
        import esper
        class Position:
            def __init__(self): self.x, self.y = 1, 2
        class Level(esper.World): pass
        plain, own = esper.World(), Level()
        plain._entities, own._entities = ({1: {Position: Position()}} for _ in range(2))
    """)
    assert groups(game) == {"plain._entities": 1, "own._entities": 1}


def test_an_object_of_a_games_subclass_of_rect_is_an_entity(level):
    game = level("""
        import pygame
        class Paddle(pygame.Rect): pass
        class Hitbox(pygame.Rect): pass
        class Foe:
            def __init__(self): self.rect, self.hitbox = pygame.Rect(0, 0, 9, 9), Hitbox(1, 1, 7, 7)
        paddles, walls, foes = [Paddle(1, 2, 3, 4)], [pygame.Rect(0, 0, 5, 5)], [Foe()]
    """)
    assert groups(game) == {"paddles": 1, "foes": 1}
    assert game.result("entities paddles")["entities"][0]["box"] == [1, 2, 3, 4]
