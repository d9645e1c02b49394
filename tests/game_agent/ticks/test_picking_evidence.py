"""`pick` names an entity only where the drawing call singles it out."""

import pytest

from support.host import markers

pytestmark = pytest.mark.conformance  # it reads bytecode

# By x and row: the entity; or else the marker of the line, and the candidates.
EXPECTED = {
    (0, 0): "Thing hero",
    (50, 0): ["life"],
    (0, 1): ["portrait", "Thing hidden"],
    (0, 2): "Gun gun",
    (30, 2): "Thing shot",
    (60, 2): ["sparks"],
    (30, 3): "Thing right",
    (0, 4): ["pair", "Thing lower", "Thing upper"],
    (20, 5): ["posts", "Thing post1"],  # in truth post2, which moves by a camera of its own
    (0, 6): "Thing helped",
    (0, 7): "Thing covered",
    (6, 7): ["cover", "Thing covered"],
    (30, 8): ["tile"],
    (0, 10): "Slim",
    (20, 11): "Thing last",
    (60, 11): ["stale"],
    (100, 11): ["inner"],
    (0, 12): ["panel", "Thing below12"],
    (0, 13): ["bar", "Thing below13"],
    (0, 14): "Thing below14",
    (0, 15): "Thing below15",
    (0, 16): "Thing below16",
}


def test_lookalikes_are_candidates_at_most(run):
    game = run("screen/lookalikes.py")
    game.do("boxes on")
    game.go("tick 2")
    names = {number: name for name, number in markers(game.script).items()}

    def picked(x, row):
        answer = game.result(f"pick {x + 1} {20 * row + 1}")
        if answer["entity"]:
            return answer["entity"]["name"]
        return [names.get(answer["covered_by"]["line"]), *(each["name"] for each in answer["candidates"])]

    assert {at: picked(*at) for at in EXPECTED} == EXPECTED
    assert game.result("pick 41 181")["entity"] is None
    assert "outside the frame, which is 200×400" in game.do("pick 200 1")
    assert "covered_by" not in game.result("pick 1 321")
    hollow = game.result("pick 5 345")
    assert [each["name"] for each in (hollow["entity"], *hollow["candidates"])] == [
        "Thing zone",
        "Thing below17",
    ]
    assert "only its box is known" in hollow["value"]
    assert all("the property Computed.rect" in game.do(each) for each in ("pick 190 390", "entities"))

    game.do("boxes off")  # so that a replay answers
    game.go("tick 2")
    answer = game.result("pick 1 81")
    assert answer["value"].startswith("the entity is not known; it may be:\n  Thing lower, _entity(")
    assert game.value(f"{answer['candidates'][1]['expression']} is pair[1]") == "True"


CENTRED = """\
import pygame
screen = pygame.display.set_mode((300, 100))
class Thing:
    def __init__(self, name, x, y):
        self.name, self.x, self.y, self.w, self.h = name, x, y, 20, 20
        self.image = pygame.Surface((20, 20))
hero, twin = Thing("hero", 30, 30), Thing("twin", 20, 20)
wall, hidden = Thing("wall", 90, 30), Thing("hidden", 150, 30)
icons, solid = [hidden.image], {wall}  # with a set, a replay hands out the recorded hashes
while True:
    screen.blit(twin.image, (hero.x - 10, hero.y - 10))  # at the hero, and at the twin's supposed corner
    pygame.draw.rect(screen, "red", (wall.x - 10, wall.y - 10, 20, 20))
    screen.blit(icons[0], (150, 30))
    pygame.display.flip()
"""


def test_a_position_may_be_the_middle(start_host, tmp_path):
    (tmp_path / "game.py").write_text(CENTRED)
    game = start_host("run", "game.py")
    game.do("boxes on")
    game.go("tick 3")

    def picked(x, y):
        answer = game.result(f"pick {x} {y}")
        return (
            answer["entity"]["name"]
            if answer["entity"]
            else sorted(it["name"] for it in answer["candidates"])
        )

    assert picked(22, 22) == ["Thing hero", "Thing twin"]
    assert picked(82, 22) == "Thing wall"
    assert picked(105, 45) == []
    assert picked(155, 35) == ["Thing hidden"]
    assert {tuple(each["box"][2:]) for each in game.result("minimap")["boxes"]} == {(0, 0)}
    game.go("goto 2")
    assert picked(82, 22) == "Thing wall"
    assert not [each for each in game.all("notice") if "does not tell" in each["message"]]


SCROLLED = """\
import pygame
from hitstop.game_agent.engines.registry import engines
screen, scroll = pygame.display.set_mode((300, 100)), 0
class Thing:
    def __init__(self):
        self.x, self.y, self.w, self.h, self.hitbox = 90, 30, 20, 20, (95, 35, 10, 10)
        self.image = pygame.Surface((20, 20))
hero, outlined = Thing(), []
def last_overlay(width, height, patches):
    outlined.append(any(it.has_holes for it in patches))
while True:
    screen.blit(hero.image, (hero.x - scroll, hero.y))
    pygame.display.flip()
"""


def test_an_outline_that_may_be_off_by_half_is_left_out(start_host, tmp_path):
    (tmp_path / "game.py").write_text(SCROLLED)
    game = start_host("run", "game.py")
    game.do("boxes on hitbox")
    game.go("tick 3")
    game.do("!engines.services.overlays.append(last_overlay)")
    game.go("tick")
    game.do("!scroll = 40")
    game.go("tick")
    assert game.value("outlined") == "[True, False]"
    game.seen("notice", lambda it: "a corner or the middle" in it["message"])
