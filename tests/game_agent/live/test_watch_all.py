"""A watch on an attribute of every object of a class."""

GAME = """\
import dataclasses, threading, weakref
from hitstop.game_agent import tick
class Enemy:
    count = 0
    def __init__(self, name): self.name, self.hp, self.bag = name, 10, []
    def hurt(self): self.hp -= 1  # hurt
class Sly(Enemy):
    def __setattr__(self, name, value): object.__setattr__(self, name, value)
class Armored(Enemy):
    @property
    def hp(self): return self._hp
    @hp.setter
    def hp(self, value): self._hp = value
class Slotted:
    __slots__ = ("hp",)
@dataclasses.dataclass
class Data:
    hp: int = 5
a, before = Enemy("a"), dict(vars(Enemy))
tick()
breakpoint()
a.hurt()
tick()
a.hp, a.name = 9, "A"
class Late(Enemy): pass
late, sly, armored = Late("late"), Sly("sly"), Armored("armored")
late.hp = 1  # late
sly.hp = 2  # sly
armored.hp = 3  # setter
armored._hp = 4  # behind
del sly.hp  # deleted
thread = threading.Thread(target=late.hurt)
thread.start(), thread.join()
slotted, data, default = Slotted(), Data(7), Data.__new__(Data)
slotted.hp = 1
slotted.hp = 2  # slot
default.hp -= 1  # default
weak = weakref.ref(armored)
del armored
print(weak(), dict(vars(Enemy)) == before)
tick()
a.hp = 0  # last
"""


def start(start_host, tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    game = start_host("run", "game.py")
    game.go()
    return game


def line(marker):
    return "game.py:" + str(GAME[: GAME.index(f"# {marker}\n")].count("\n") + 1)


def test_every_object_of_a_class_and_of_its_subclasses(start_host, tmp_path):
    game = start(start_host, tmp_path)
    assert game.do("watch Enemy.hp").startswith("watch 1: all Enemy.hp; ")
    assert game.do("watch Enemy.count").startswith("watch 2: Enemy.count, now 0")
    assert game.do("watch Enemy.hpp").endswith("no file that the game has loaded names hpp")
    for each in ("Slotted.hp", "all Data.hp", "all Enemy.bag", "a.hp log"):
        game.do(f"watch {each}")
    for each in ("a.hp", "Enemy.bag.x", "int.real", "Enemy"):
        assert "takes a class written in Python" in game.error(f"watch all {each}")
    game.do("!a.hp = 11; a.hp = 10")
    assert [(place, game.stop["message"].partition(" on ")[0]) for place in iter(game.go, "exit")] == [
        (line("hurt"), "Enemy.hp: 10 → 9"),
        (line("late"), "Late.hp: 10 → 1"),
        (line("sly"), "Sly.hp: 10 → 2"),
        (line("setter"), "Armored.hp: 10 → 3"),
        (line("behind"), "Armored.hp: 3 → 4"),
        (line("deleted"), "Sly.hp: 2 → <not set>"),
        (line("hurt"), "Late.hp: 1 → 0"),
        (line("slot"), "Slotted.hp: 1 → 2"),
        (line("default"), "Data.hp: 5 → 4"),
        (line("last"), "Enemy.hp: 9 → 0"),
    ]
    assert [each.rpartition(" ")[2] for each in game.logs()] == [line("hurt"), line("last")]
    assert game.output() == "None True\n"
    assert game.all("notice") == []


def test_a_condition_sees_the_object_and_the_watch_goes_along_to_the_past(start_host, tmp_path):
    game = start(start_host, tmp_path)
    game.do("watch all Enemy.hp if obj.name in ('armored', 'A') and new < old")
    assert (game.go(), game.stop["old"], game.stop["new"]) == (line("setter"), "10", "3")
    assert "armored" in game.stop["object"]
    assert game.go() == line("last")
    game.go("goto 2")
    assert game.go() == line("setter")
    game.go("reverse-continue")
    game.seen("notice", lambda it: "does not stop for the watch on all Enemy.hp" in it["message"])
