"""An expression gives what the game itself would get, and can always be left."""

import re
from textwrap import dedent

import pytest

from support.screen import eventually


@pytest.fixture
def play(start_host, tmp_path):
    """Runs the source up to its `breakpoint()`."""

    def play(source, *options, go="continue"):
        (tmp_path / "game.py").write_text(dedent(source))
        game = start_host("run", *options, "game.py")
        assert game.go(go) != "exit"
        return game

    return play


def test_an_expression_may_wait_for_a_worker_which_the_stop_would_hold(play, tracing):
    source = """
        from concurrent.futures import ThreadPoolExecutor
        workers = ThreadPoolExecutor(1)
        def double(n):
            return n + n
        breakpoint()
        print(workers.submit(double, 1).result())
    """
    game = play(source, "--engine", tracing[0])
    game.do("break double")
    assert game.value("workers.submit(double, 4).result()") == "8"
    assert (game.go(), game.value("n"), game.go(), game.output()) == ("game.py:5", "1", "exit", "2\n")


WAITING = """
    import inspect, operator, os, queue, threading, time
    from functools import partial
    write = inspect.unwrap(os.write)  # a recording's stand-in is Python code
    taken = threading.Lock()
    taken.acquire()
    def stubborn():
        try: threading.Event().wait()
        except BaseException: threading.Event().wait()
    def work():
        breakpoint()
        print("went on")
"""


def cancel(game, function):
    """No Python code runs between the word that it has begun and the call, so no interrupt can land there."""
    game.send(f"print list(map(operator.call, [partial(write, 1, b'begun\\n'), {function}]))")
    game.wait_for_output("begun")
    game.interrupt()


@pytest.mark.posix("it needs signals")
@pytest.mark.parametrize(
    ("start", "function"),
    [
        *(("work()", each) for each in ("taken.acquire", "partial(time.sleep, 999)", "stubborn")),
        ("threading.Thread(target=work).start()", "queue.Queue().get"),
    ],
)
def test_an_expression_that_waits_for_good_can_be_cancelled(play, start, function):
    game = play(f"{WAITING}    {start}")
    cancel(game, function)
    assert "cancelled" in game.wait_for("error")["message"]
    assert (game.value("1 + 1"), game.go(), game.output()) == ("2", "exit", "begun\nwent on\n")


@pytest.mark.posix("it needs signals")
def test_a_call_that_cannot_be_ended_holds_only_its_own_thread(play):
    source = """
    go_on, enter = False, taken.__enter__  # a recording stands in for it once there are threads
    threading.Thread(target=work).start()
    while not go_on: time.sleep(0.01)
    taken.release()
    """
    game = play(WAITING + source)
    cancel(game, "enter")
    assert "cannot be ended" in game.wait_for("error")["message"]
    game.do("!go_on = True")
    assert (game.go(), game.output()) == ("exit", "begun\nwent on\n")


def test_await_and_super_work_at_the_prompt(play):
    game = play("""
        import asyncio
        class Base:
            def name(self): return "base"
        class Hero(Base):
            def name(self): return "hero"
            async def score(self): return await asyncio.sleep(0.01, 41)
            async def act(self):
                inbox = asyncio.Queue()
                breakpoint()
                inbox.put_nowait("mail")
                print(await inbox.get())
        asyncio.run(Hero().act())
    """)
    assert game.value("await self.score() + 1, [await self.score() for _ in 'a']") == "(42, [41])"
    assert game.value("super().name()") == "'base'"
    assert "event loop" in game.error("print await inbox.get()")
    assert (game.go(), game.output(), game.output("stderr")) == ("exit", "mail\n", "")


TIED = """
    import contextvars, sqlite3, threading
    here, mood = threading.local(), contextvars.ContextVar("mood", default="unset")
    class Save:
        def __init__(self, name):
            self.db, here.name = sqlite3.connect(":memory:"), name
            mood.set("calm")
        def __repr__(self):
            return f"{self.db.execute('select 7').fetchone()[0]} {here.name} {mood.get()}"
    is_ready, is_over = threading.Event(), False
    def work():
        save = Save("worker")
        while not is_over:
            is_ready.set()
"""


def test_a_repr_gives_what_it_gives_on_its_own_thread(play):
    source = """
    save = Save("main")
    threading.Thread(target=work, daemon=True).start()
    is_ready.wait()
    pass
    """
    game = play(TIED + source, go="step")
    game.do("break work")
    assert game.go() == "game.py:12"
    assert game.go("next") == "game.py:13"
    assert game.value("save") == "7 worker calm"
    assert "name = 'worker'" in game.do("expand here")


def test_a_parked_thread_looks_at_its_own_values(play):
    source = """
    import sys
    worker = threading.Thread(target=work, daemon=True)
    save = Save("main")
    worker.start()
    is_ready.wait()
    def is_parked():
        frame = sys._current_frames()[worker.ident]
        while frame and frame.f_code.co_name != "park": frame = frame.f_back
        return frame is not None and "tasks" in frame.f_locals
    breakpoint()
    """
    game = play(TIED + source)
    assert game.value("save") == "7 main calm"
    eventually(lambda: game.value("is_parked()") == "True", "the worker is parked")
    game.do("thread 2")
    game.do("frame " + re.search(r"#(\d+) work", game.do("where"))[1])
    assert game.value("save") == "7 worker calm"


LOOP = """
    import types
    from hitstop.game_agent import tick
    class Game:
        def __init__(self): self.hp = 3
        def run(self):
            while True: tick()
    def main():
        game = Game()
        game.run()
    main()
"""


def test_a_running_game_has_one_scope_for_every_command(play):
    game = play(LOOP, go="tick")
    game.send("continue &")
    assert game.value("game.hp") == "3"
    game.do("!game.hp = 9")
    assert game.value("game.hp + self.hp") == "18"
    assert "hp = 9" in game.do("expand game")
    assert "now 9" in game.do("watch game.hp")


@pytest.mark.parametrize("is_running", [True, False])
def test_a_made_up_name_never_reaches_the_game(play, is_running):
    game = play(LOOP, go="tick" if is_running else "step")
    if is_running:
        game.send("continue &")
    game.do("!import math; made = 2; twice = [made * n for n in (1, 2)]")
    assert game.value("made, twice, math.floor(2.5)") == "(2, [2, 4], 2)"
    assert game.value("{'made', 'twice', 'math'} & set(vars(__import__('__main__')))") == "set()"


def test_a_statement_sees_what_the_one_before_it_has_assigned(play):
    game = play("hp = 1\ndef read(): return hp\ndef update(): breakpoint()\nupdate()\n")
    assert game.do("!made = 3; hp = 7; read() + made") == "10"


def test_jump_at_an_error_gives_advice_that_works(play):
    game = play("def share(n):\n    return 1 / n\nshare(0)\n")
    assert "set a breakpoint there, and restart" in game.error("jump 2")


def test_a_read_only_mapping_has_its_entries(play):
    game = play("import types\nrules = types.MappingProxyType({'hp': 3})\nbreakpoint()\n")
    assert (game.value("rules"), game.do("expand rules")) == ("mappingproxy({'hp': 3})", "└─ 'hp' = 3")


def test_entities_names_each_limit_that_it_meets_and_tells_namesakes_apart(play):
    game = play("""
        class Thing:
            def __init__(self, *shots): self.rect, self.shots = (0, 0, 1, 1), list(shots)
        crowd = [Thing()] * 20_001
        ships = [Thing(Thing()) for _ in range(17)]
        deep = [[[[[[[[[Thing()]]]]]]]]]
        def inner(mine): breakpoint()
        def outer(mine): inner([Thing(), Thing()])
        outer([Thing()])
    """)
    answer = game.result("entities")
    assert [limit.split()[:4] for limit in answer["limits"]] == [
        ["of", "more", "than", "16"],
        ["only", "the", "first", "20,000"],
        ["the", "search", "goes", "8"],
    ]
    assert answer["value"].count("there may be more") == 3
    mine = [row["expression"] for row in answer["entities"] if row["name"] == "mine"]
    assert [game.value(f"len({each})") for each in mine] == ["1", "2"]


def test_a_condition_may_name_an_entity(play, tracing):
    source = """
        class Ball:
            def __init__(self): self.rect, self.hp = (0, 0, 1, 1), 3
        def hurt(ball):
            ball.hp -= 1
        balls = [Ball()]
        breakpoint()
        for _ in range(3): hurt(balls[0])
    """
    game = play(source, "--engine", tracing[0])
    ball = game.result("entities balls")["entities"][0]["expression"]
    game.do(f"break hurt if {ball}.hp == 2")
    game.do(f"watch {ball}.hp if {ball}.hp == 0")
    assert (game.go(), game.stop.get("message"), game.value("ball.hp")) == ("game.py:5", None, "2")
    assert (game.go(), game.stop["new"], game.go()) == ("game.py:5", "0", "exit")


def test_global_reaches_the_game_beside_a_lambda_and_a_variable_of_that_name(start_host, tmp_path):
    (tmp_path / "game.py").write_text("hp = 1\ndef hit(hp):\n    breakpoint()\nhit(5)\nprint(hp, new)\n")
    game = start_host("run", "game.py")
    game.go()
    game.do("!global hp, new; made_up = lambda: 2; hp += made_up(); new = 7")
    assert (game.value("hp"), game.go(), game.output()) == ("5", "exit", "3 7\n")


def test_a_callback_from_the_prompt_shares_the_games_globals_in_a_replay_too(play):
    game = play("""
        from hitstop.game_agent import tick
        score, calls = 1, []
        def arm(bonus):
            breakpoint()
            return bonus
        print(arm(10))
        score = 2
        print([each() for each in calls], score, "made" in globals())
        tick()
        pass
    """)
    game.do("!made = 100; calls.append(lambda: score + bonus + made)")
    game.do("!def double(): global score; score *= 2; return globals() is vars(__import__('__main__'))")
    game.do("!calls.append(double); bonus: int = sum(n for n in (bonus, 1)); max = max(n for n in (3, 4))")
    game.do("!class Foe: hp = bonus")
    names = "double.__qualname__, Foe.__qualname__, Foe.hp, max, [(t := n + bonus) for n in (1, 2)], t"
    assert game.value(names) == "('double', 'Foe', 11, 4, [12, 13], 13)"
    assert game.do("!global score; score += 4; score") == "5"
    assert (game.go(), game.output()) == ("exit", "11\n[112, True] 4 False\n")
    assert (game.go("goto 1"), game.value("score, calls[0]()")) == ("game.py:11", "(4, 114)")
