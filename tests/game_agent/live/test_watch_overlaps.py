"""Writes that happen while another one is under way."""

GAME = """\
import threading
from hitstop.game_agent import tick
class Hero:
    def __init__(self): self.hp, self.bag, self._gold = 0, [2, 1], 0
    @property
    def gold(self): return self._gold + 0
    @gold.setter
    def gold(self, value):
        self._gold = value
        written.set(), may_end.wait()
def weigh(item):
    hero.hp += 1
    return item
def loot():
    yield 3
    written.set(), may_end.wait()
def gather(): hero.bag.extend(loot())
def earn(): rich.gold = 1
def play():
    hero.bag.sort(key=weigh)
    for work in (gather, earn):
        written.clear(), may_end.clear()
        thread = threading.Thread(target=work)
        thread.start(), written.wait()
        hero.hp += 1; rich._gold *= 5
        may_end.set(), thread.join()
hero, rich, written, may_end = Hero(), Hero(), threading.Event(), threading.Event()
tick()
breakpoint()
play()
"""


def test_each_is_named_by_its_own_line_in_a_callback_and_beside_another_thread(start_host, tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    game = start_host("run", "game.py")
    game.go()
    for each in ("hero.hp", "hero.bag", "rich.gold"):
        assert not game.result(f"watch {each} log")["slow"]
    assert game.go() == "exit"
    assert [(each.partition(" in ")[0], int(each.rpartition(":")[2])) for each in game.logs()] == [
        ("hero.hp: 0 → 1", 12),
        ("hero.hp: 1 → 2", 12),
        ("hero.bag: [2, 1] → [1, 2]", 20),
        ("hero.hp: 2 → 3", 25),
        ("hero.bag: [1, 2] → [1, 2, 3]", 17),
        ("hero.hp: 3 → 4", 25),
        ("rich.gold: 1 → 5", 25),
        ("rich.gold: 0 → 1", 18),
    ]
    [notice] = game.all("notice")
    assert "may show as one, or out of order" in notice["message"]


RACE = """\
import sys, threading
from hitstop.game_agent import tick
class Hero:
    def __init__(self): self.hp, self.stats = 0, dict(hp=0)
class Foe(Hero): pass
def write(first):
    together.wait()
    for value in range(first, first + 40):
        hero.hp = value
        hero.stats["hp"] = value
        foe.hp = value
hero, foe, together = Hero(), Foe(), threading.Barrier(2)
threads = [threading.Thread(target=write, args=[first]) for first in (1, 41)]
tick()
breakpoint()
sys.setswitchinterval(1e-6)
for thread in threads: thread.start()
for thread in threads: thread.join()
"""


def test_old_is_the_value_that_a_write_replaced_when_two_threads_write(start_host, tmp_path):
    (tmp_path / "game.py").write_text(RACE)
    game = start_host("run", "game.py")
    game.go()
    for each in ("hero.hp", "hero.stats['hp']", "all Foe.hp"):
        assert not game.result(f"watch {each} log")["slow"]
    assert game.go() == "exit"
    for name in ("hero.hp:", "hero.stats['hp']:", "Foe.hp:"):
        changes = [words for words in map(str.split, game.logs()) if words[0] == name]
        replaced_by, value, values = {int(it[1]): int(it[3]) for it in changes}, 0, []
        while value := replaced_by.pop(value, None):
            values.append(value)
        assert (len(changes), sorted(values)) == (80, list(range(1, 81)))
