"""`why`, `when` and `history`, and watches in the past."""

import os
import random

import pytest

from hitstop.debugger_host.charts import long_plot
from hitstop.game_agent.features.watch.questions.readings import Newest
from hitstop.protocol.codec import decode, encode
from hitstop.protocol.messages.questions import MOST_VALUE_BYTES, MOST_VALUES
from support.dap import Editor
from support.host import GAMES
from support.replay import record, write_game

GAME = "replay/questions.py"
SEEDS = range(int(os.environ.get("HITSTOP_WHY_SEEDS", 2)))


def ask(game, command):
    """Where it leads, the tick, and the old and new value."""
    game.send(command)
    event = game.wait_for("stopped", "error")
    assert event["event"] == "stopped" and event["past"], event
    return marker(game), event["tick"], event.get("old"), event.get("new")


def marker(game):
    with open(game.stop["file"], encoding="utf-8") as source:
        return source.readlines()[game.stop["line"] - 1].partition("# @")[2].split(" ")[0].strip()


def at_question(run):
    game = run(GAME)
    game.set("ask", "if self.name == 'late'")
    assert game.go() == "ask"
    game.do("delete all")
    return game


def test_why_follows_one_object_back_to_its_birth(run):
    game = at_question(run)
    assert ask(game, "why self.hp") == ("hit", 120, "9", "5")
    assert ask(game, "why") == ("hit", 30, "10", "9")
    assert ask(game, "why self.hp") == ("born", 20, "<not set>", "10") and game.value("name") == "'late'"
    assert "nothing changed self.hp before this" in game.error("why") and game.value("name") == "'late'"


def test_why_follows_a_call_and_a_container_that_moves(run):
    game = at_question(run)
    assert "NameError" in game.error("why typo") and "use `when`" in game.error("why frame + 1")
    assert ask(game, "why frame") == ("call", 199, "<not set>", "199")
    assert "what this line gives it" in game.error("why")
    assert ask(game, "why enemies[0].hp") == ("undo", 160, "0", "10")
    game.go("present")
    assert ask(game, "why box['w']") == ("widen", 40, "1", "5")
    assert ask(game, "why") == ("box", 20, "<not set>", "1")


def test_why_names_a_thread_a_generator_and_the_user(run):
    game = run(GAME)
    game.go("tick 45")
    game.do("!scores[Kind.BAT] = 50")
    game.go("tick 50")
    assert ask(game, "why mail['last']") == ("receive", 90, "80", "90")
    assert ask(game, "why scores[Kind.BAT]")[1:] == (45, "1", "50")
    assert "by your `!scores[Kind.BAT] = 50`" in game.stop["message"]
    assert ask(game, "why mail['worker']") == ("work", 40, "<not set>", "40")


def test_questions_after_the_end(run):
    game = run(GAME)
    assert game.go() == "exit"
    assert game.result("history Enemy.made")["values"] == [[it, "34"[it > 20]] for it in range(1, 201)]
    hits = game.result(f"history at {game.spec('hit')} if amount > 1 log {{self.name}}")
    assert (hits["command"], hits["values"]) == ("history", [[50, "a"], [120, "late"], [150, "b"]])
    assert "no place in that run" in game.error("history at Enemy.hitt")
    assert not game.all("stopped")
    assert ask(game, "why coins[0].worth") == ("coin", 20, "<not set>", "7")


def test_why_follows_a_closures_variable_into_the_call_that_made_it(start_host, tmp_path):
    source = """
        def counter():
            count = 3  # @made
            def bump():
                nonlocal count
                count += 1  # @bump
                breakpoint()
                return count
            return bump
        bump = counter()
        bump()
        """
    game = start_host("run", write_game(tmp_path, source))
    game.go()
    assert ask(game, "why count") == ("bump", 0, "3", "4")
    assert ask(game, "why") == ("made", 0, "<not set>", "3")


def test_history_and_when_mean_the_object_of_a_local(run):
    game = at_question(run)
    answer = game.result("history self.hp")
    assert answer["values"] == [
        [it, "10" if it <= 30 else "9" if it <= 120 else "5"] for it in range(21, 200)
    ]
    assert "before tick 21" in answer["value"] and "█" in answer["value"]
    assert "`history at log {twice}`" in game.error("history twice")
    assert ask(game, "when self.hp in (10, 5)")[1] == 121
    assert ask(game, "when")[1] == 21
    assert "did not turn true" in game.error("when") and game.value("frame") == "20"


def test_an_expression_that_raises_has_effects_or_never_ends(run):
    game = run("replay/hunt.py", "exit")
    game.go("tick 3")
    values = game.result("history 6 // (frame - 1)")["values"]
    assert [text.partition(":")[0] for _, text in values] == ["-6", "<ZeroDivisionError", "6"]
    assert "NameError" in game.error("history typo") and "NameError" in game.error("when typo")
    assert "changes `calls`" in game.error("history calls.pop()")
    assert "changes" in game.error("when frame == 1 and add(1)")
    assert "changes `calls`" in game.error(f"history at {game.spec('add')} log {{calls.pop()}}")
    hits = game.result(f"history at {game.spec('add')} if max(calls) == amount > 1 log {{sum(calls)}}")
    assert hits["values"] == [[0, "3"], [1, "6"], [2, "9"]]
    assert "changes `calls`" in game.error("why [calls][calls.pop() * 0]")
    assert "took over 1 s" in game.error("history any(False for _ in itertools.count())")


def test_a_watch_stops_reverse_continue_and_stays_with_its_object(run):
    game = at_question(run)
    game.do("watch self.hp if new != 5")
    assert ask(game, "reverse-continue") == ("hit", 30, "10", "9")
    assert ask(game, "reverse-continue") == ("born", 20, "<not set>", "10")
    game.go("goto 25")
    assert ask(game, "continue") == ("hit", 30, "10", "9")
    assert not [each for each in game.all("notice") if "watch" in each["message"]]
    game.go("goto 5")
    assert game.seen("notice", lambda each: "the watch on self.hp has ended" in each["message"])


def test_in_an_editors_console_on_a_recording(tmp_path):
    record(tmp_path, GAMES / "replay/hunt.py", "crash", code=1)
    editor = Editor(tmp_path)
    try:
        editor.script = GAMES / "replay/hunt.py"
        editor.launch(
            {"recording": str(tmp_path / "run.hitstop"), "cwd": str(tmp_path)}, {}, filters=["uncaught"]
        )
        assert editor.landing() == "raise"
        assert "tick 10  20" in editor.evaluate("/history len(calls)", "repl")["result"]
        editor.evaluate("/why total", "repl")
        assert editor.landing() == "add" and editor.value("frame") == "9"
    finally:
        editor.close()


# The expression is asked about in a call at the last tick. Each goes with the ways to change it.
TARGETS = {
    "it.hp": [
        "{0}.hp += {1}",
        "{0}.life = {1}",
        "hurt({0}, {1})",
        "{0}.hp += 1\n{0}.hp -= 1",
        "[hurt(x, 1) for x in [{0}]]",
    ],
    "it.bag": ["{0}.bag.append({1})", "{0}.bag = [{1}]", "len({0}.bag and [{0}.bag.pop()])"],
    "it.stats['xp']": ["{0}.stats['xp'] += {1}", "{0}.stats.update(xp={1})", "{0}.stats = dict(xp={1})"],
    "score": ["score += {1}", "score += 1\nscore -= 1", "for score in ({1}, 0): pass"],
}
START = """\
from hitstop.game_agent import tick
class Thing:
    def __init__(self): self.hp, self.bag, self.stats = 0, [], dict(xp=0)
    def set_life(self, life):
        self.hp = life
    life = property(None, set_life)
def hurt(thing, amount):
    thing.hp -= amount
def look(it):
    return it  # @look
score, things = 0, [Thing(), Thing(), Thing()]
def chosen(): return next(each for each in things if hasattr(each, 'name'))
things[1].name = 'chosen'
look(chosen())
for frame in range(100):
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_why_visits_in_reverse_the_stops_of_a_watch(start_host, tmp_path, seed):
    chance = random.Random(seed)
    expression = list(TARGETS)[(seed + 1) % len(TARGETS)]
    source = START
    for number in range(10):
        who = "chosen()" if number < 3 else f"things[{chance.randrange(3)}]"
        ways = TARGETS[expression] if number < 5 else ["things.reverse()", "things.insert(0, Thing())"]
        lines = chance.choice(ways).format(who, chance.randint(1, 9)).split("\n")
        source += f"    if frame == {chance.choice([0, 35, 98, 99, chance.randrange(100)])}:\n"
        source += "".join(f"        {line}\n" for line in lines)
    game = start_host("run", write_game(tmp_path, source + "    tick()\nlook(chosen())\n"))
    game.do("break look")
    game.go()
    game.do(f"watch {expression}")
    forward = []
    while game.go() != "look":
        forward.append([game.stop[key] for key in ("tick", "line", "old", "new")])
    game.do("unwatch")
    backward = []
    for _ in forward:
        ask(game, f"why {expression}")
        backward.append([game.stop[key] for key in ("tick", "line", "old", "new")])
    assert backward[::-1] == forward
    assert ask(game, "why")[1:3] == (0, "<not set>")


def test_an_answer_keeps_the_newest_values_that_fit_in_a_message():
    values = Newest(MOST_VALUES)
    for tick in range(1, MOST_VALUES + 11):
        values.add(tick, "1", 1.0)
    listed = decode(encode(values.listed()))
    assert (listed.left_out, listed.ticks[0], len(listed.texts)) == (10, 11, MOST_VALUES)
    for tick in range(1000):
        values.add(tick, "é" * 10_000)
    assert decode(encode(values.listed())).ticks == list(range(1000 - MOST_VALUE_BYTES // 20_000, 1000))


def test_a_plot_loses_no_spike():
    rows = long_plot([0.0] * 1000 + [9.0, None] + [0.0] * 998, columns=4, rows=2)
    assert rows == ["9 │  █", "0 │▄▄█▄"]


def test_a_question_loads_no_lazy_module(start_host, tmp_path):
    write_game(tmp_path, "raise SystemExit('loaded')", "lazy.py")
    write_game(
        tmp_path,
        """
        from hitstop.game_agent import tick
        def play():
            for frame in range(5):
                tick()
        """,
        "loop.py",
    )
    script = """
        import importlib.util, sys
        spec = importlib.util.find_spec("lazy")
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules["lazy"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["lazy"])
        import loop
        loop.play()
    """
    game = start_host("run", write_game(tmp_path, script))
    game.go("tick 3")
    assert game.result("history frame")["values"] == [[1, "0"], [2, "1"], [3, "2"]]
