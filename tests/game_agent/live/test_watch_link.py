"""The link's thread goes on while a game's thread puts checks into a file, however long that takes."""

GAME = """\
import gc, threading
class Unit: hp = 0
def find(name):
    kinds = ((it, type(it)) for it in gc.get_objects())
    return next(it for it, kind in kinds if kind.__name__ == name and "game_agent" in kind.__module__)
def play():
    polls = threading.Semaphore(0)
    with find("Watches")._lock, find("BreakpointTable")._lock:
        find("Hooks").poll.add(lambda elapsed: polls.release())
        for _ in range(3):
            polls.acquire()
    hero.hp = 1
hero = Unit()
breakpoint()
play()
"""


def writers_of_hp(text, start_host, tmp_path, *commands):
    (tmp_path / "game.py").write_text(text)
    game = start_host("run", "--no-record", "game.py")
    for each in commands:
        game.do(each)
    game.go()
    game.do("watch hero.hp log")
    assert game.go() == "exit"
    return [it.rpartition(" in ")[2] for it in game.logs()]


def test_polls_go_on_while_the_locks_of_a_load_are_held(start_host, tmp_path):
    assert writers_of_hp(GAME, start_host, tmp_path) == ["play at game.py:12"]


HUGE = """\
class Unit: hp = 0
def ready(): pass
def play():
    names = {}
    exec("def hurt(unit):\\n" + "    a = unit.hp, unit.hp, unit.hp\\n" * 5000 + "    unit.hp = 1\\n", names)
    size = len(names["hurt"].__code__.co_code)
    names["hurt"](hero)
    assert size > 200_000
    assert set(names["hurt"].__code__.co_consts) <= {None, 1}
hero = Unit()
ready()
play()
"""


def test_a_huge_function_takes_no_checks_and_is_still_heard(start_host, tmp_path):
    assert writers_of_hp(HUGE, start_host, tmp_path, "break ready") == ["hurt at <string>:5002"]


def test_a_text_that_is_too_long_to_study_is_heard_by_its_lines(start_host, tmp_path):
    text = HUGE.replace('hp\\n" * 5000', 'hp\\n" * 5000 + "\\n" * 20_000')
    assert writers_of_hp(text, start_host, tmp_path, "break ready") == ["hurt at <string>:25002"]
