"""What a watch cannot hear at once, it finds later or says that it may miss."""

LIBRARY = """\
import sys, threading
def fail():
    sys.modules["__main__"].hero.bag.append(1)
    raise ValueError
def later(): threading.Thread(target=work).start(), worked.wait()
def work():
    sys.modules["__main__"].hero.bag.append(2)
    worked.set(), may_end.wait()
    sys.modules["__main__"].ghost.hp = 2
    ended.set()
worked, may_end, ended = threading.Event(), threading.Event(), threading.Event()
def sneak(): vars(sys.modules["__main__"].foe)["hp"] += 1
class Tween:
    def __init__(self): self.bags = []
    def play(self, callback):
        self.bags[0].append(1)
        callback()
        self.bags[0].clear()
"""
GAME = """\
import sys, threading, weakref
sys.path.append("site-packages")
import toolkit
from hitstop.game_agent import tick
class Body: pass
class Unit:
    def __init__(self): self.hp, self.bag, self.body, self.pile = 0, [], Body(), Pile()
    @property
    def size(self): return len(self.bag)
class Pile(list): pass
class Foe(Unit): pass
class Slim: __slots__ = ("bag",)
def rest(): pass
def play():
    global score
    try: toolkit.fail()  # raised
    except ValueError: pass
    tick()
    toolkit.sneak()
    tick()  # sneaked
    toolkit.sneak()  # again
    tween.bags += [ally.bag]
    tick()
    tween.play(rest)  # played
    proxy = weakref.proxy(ghost)
    proxy.hp = 1  # proxy
    names = globals()
    names["sc" + "ore"] = 1  # globals
    exec("score = 0", names)  # text
    deep[0][0][0][0].append(1)  # deep
    class Sly(Foe):
        def __setattr__(self, name, value): object.__setattr__(self, name, value)
    sly = Sly()
    tick()
    thread = threading.Thread(target=lambda: ally.pile.append(1))  # thread
    thread.start(), thread.join()
    toolkit.later()  # later
    toolkit.may_end.set(), toolkit.ended.wait()
hero, ally, ghost, foe, tween, score = Unit(), Unit(), Unit(), Foe(), toolkit.Tween(), 0
slim, deep = Slim(), [[[[[]]]]]
slim.bag = []
tick()
breakpoint()
play()
"""


def line(marker):
    return GAME[: GAME.index(f"# {marker}\n")].count("\n") + 1


def test_each_is_found_or_stated(start_host, tmp_path):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "toolkit.py").write_text(LIBRARY)
    (tmp_path / "game.py").write_text(GAME)
    game = start_host("run", "game.py")
    game.go()
    for each in ("hero.bag", "ally.bag", "ghost.hp", "score"):
        assert not game.result(f"watch {each} log")["slow"]
    assert "the code of toolkit takes no checks" in game.do("watch all Foe.hp log")
    for each in ("ally.pile", "all Foe.body", "all Foe.size", "all Foe.pile", "all Slim.bag", "deep"):
        game.do(f"watch {each} log")
    assert game.go() == "exit"
    logs = [
        (it.partition(":")[0], "some time before" in it, int(it.rpartition(":")[2])) for it in game.logs()
    ]
    assert logs == [
        ("hero.bag", False, line("raised")),
        ("Foe.hp", True, line("sneaked")),
        ("Foe.hp", False, line("again")),
        ("ally.bag", False, line("played")),
        ("ally.bag", False, line("played")),
        ("ghost.hp", False, line("proxy")),
        ("score", False, line("globals")),
        ("score", False, line("text")),
        ("deep", False, line("deep")),
        ("ally.pile", False, line("thread")),
        ("hero.bag", False, line("later")),
        ("ghost.hp", False, LIBRARY[: LIBRARY.index("ghost.hp")].count("\n") + 1),
    ]
    assert "on this line or by another thread" in game.logs()[-2]
    notices = "\n".join(each["message"] for each in game.all("notice"))
    for words in (
        "all Foe.body sees a Body replaced, but not a change within it",
        "all Foe.size hears only of writes to the object",
        "all Foe.pile can miss what changes a Pile in place",
        "all Foe.hp changed with no write that Hitstop could hear",
        "all Slim.bag can miss what changes a list in place",
        "all Foe.hp covers Sly only from the end of the tick that defined it",
        "if two write at once, their changes show as one",
    ):
        assert words in notices
