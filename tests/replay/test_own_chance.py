"""Looking does not move the game's generators."""

import random

import pytest

from support.replay import replay, write_game

GAME = """
import random, numpy
from random import randint
from hitstop.game_agent import tick
random.seed(1); numpy.random.seed(1)
own, modern = random.Random(1), numpy.random.default_rng(1)
def roll(): return random.random() + 0 * random.gauss()
class Hero:
    def __repr__(self): return f"Hero {roll()}"
    @property
    def luck(self): return roll()
hero, drawn = Hero(), []
def update(number):
    hero.age = number
    drawn.append(random.random())
    return number
for number in range(30):
    update(number)
    tick()
print(drawn[-1], random.gauss(), own.random(), numpy.random.rand(), modern.random())
"""
PLAIN = "random.random() + randint(0, 0) + 0 * (own.random() + numpy.random.rand() + modern.random())"


def printed_by_a_plain_run(capsys):
    state = random.getstate()
    exec(GAME.replace("from hitstop.game_agent import tick", "tick = int"), {})
    random.setstate(state)
    return capsys.readouterr().out


@pytest.mark.parametrize(("options", "placement"), [([], "compiled"), (["--engine", "settrace"], "events")])
def test_no_onlooker_moves_a_generator(start_host, tmp_path, capsys, options, placement):
    options, env = [*options, "--record", "run.hitstop"], {"HITSTOP_PLACEMENT": placement}
    game = start_host("run", *options, write_game(tmp_path, GAME), env=env)
    game.go("tick 2")
    assert game.value(PLAIN) != game.value(PLAIN)
    assert game.value("random.Random(5).random()") == repr(random.Random(5).random())
    assert game.value("hero").startswith("Hero 0.")
    for expression in (PLAIN, "roll()", "hero", "hero.luck"):
        game.do(f"display {expression}")
    game.do(f"break game.py:14 if {PLAIN} + roll() < 0")
    game.do(f"break game.py:16 if any({PLAIN} + roll() < 0 for _ in 'ab')")
    game.do(f'break game.py:15 log "{{{PLAIN}}} {{roll()}} {{roll()}} {{hero}}"')
    game.do(f"break when {PLAIN} + roll() < 0")
    game.do(f"watch hero.age if {PLAIN} + roll() < 0")
    assert game.go() == "exit"
    printed = printed_by_a_plain_run(capsys)
    assert game.output() == printed
    numbers = [word for line in game.logs()[1:] for word in line.split()[:3]]
    assert len(set(numbers)) == len(numbers) > 60
    game.quit()
    assert replay(tmp_path).stdout == printed


def test_a_statement_draws_from_the_games_generator(start_host, tmp_path):
    game = start_host("run", write_game(tmp_path, GAME))
    game.go("tick 2")
    position = int(game.value("random.getstate()[1][-1]"))
    game.do("!random.random()")
    assert int(game.value("random.getstate()[1][-1]")) == position + 2


THREADED = """
import random, threading
from hitstop.game_agent import tick
random.seed(1)
asked, done = threading.Semaphore(0), threading.Semaphore(0)
def draw():
    while asked.acquire():
        random.random()
        done.release()
def let_it_draw():
    asked.release()
    return not done.acquire()
threading.Thread(target=draw, daemon=True).start()
for number in range(3):
    tick()
print(random.random())
"""


def test_another_threads_draw_is_not_taken_back(start_host, tmp_path):
    game = start_host("run", "--no-record", write_game(tmp_path, THREADED))
    game.do("break game.py:15 if random.random() > 1 or let_it_draw()")
    assert game.go() == "exit"
    plain = random.Random(1)
    assert float(game.output()) == [plain.random() for _ in range(4)][-1]
    game.seen("notice", lambda event: "is not taken back" in str(event))
