"""The past of a live game: reaching it, moving backward in it, and leaving it."""

import os
import re

import psutil
import pytest

from hitstop.recording import chunks
from support.dap import Editor
from support.host import GAMES
from support.processes import python_of, wait_for_ends
from support.programs import program
from support.replay import write_game

HUNT = GAMES / "replay/hunt.py"
STATE = "(total, calls)"


def place(game, expression=STATE):
    return game.stop["line"], game.stop["tick"], game.value(expression)


def variables(game, command="locals"):
    return re.sub(r"0x\w+", "", game.do(command))


def test_the_past_is_a_stop_like_any_other_and_the_present_stays_as_it_was(run):
    game = run("replay/hunt.py", "exit")
    game.go("tick 2")
    then = place(game), variables(game, "where")
    game.go("tick 3"), game.go("step"), game.go("step")
    now, printed = place(game), game.output()

    game.go("goto 2")
    assert game.stop["past"] and (place(game), variables(game, "where")) == then
    game.do("!total = 'changed'"), game.value("calls.clear()")
    assert game.value(STATE) == "('changed', [])"
    game.go("tick")
    assert game.go("tick -1") and place(game) == then[0]
    game.do("watch total")
    assert (game.go(), game.stop["reason"]) == ("add", "watch")
    assert "`present` leads" in game.error("reload") and "has 5 ticks" in game.error("goto 6")
    assert [each["number"] for each in game.result("games")["games"]] == [1]

    game.go("present")
    assert "past" not in game.stop and place(game) == now and "total" not in game.do("watch")
    assert "this is the present" in game.error("present")
    assert game.go() == "exit" and game.quit() == 0
    assert game.output().startswith(printed) and len(game.all("joined")) == 1


def test_a_running_game_waits_in_the_present_and_one_that_fails_to_go_back_runs_on(run):
    game = run("replay/hunt.py", "endless")
    game.send("continue &")
    game.wait_for_output("frame 9\n")
    assert "goes to its end" in game.error("goto 999999999")
    assert "is running" in game.error("next")
    game.go("goto 3")
    assert [(stop["past"], stop["tick"]) for stop in game.all("stopped")] == [(True, 3)]
    game.go("present")
    paused = game.stop
    assert paused["reason"] == "pause" and paused["tick"] >= 9 and "past" not in paused
    game.go("tick -1"), game.go()
    assert game.stop["reason"] == "end" and game.go() and game.stop == paused


def test_a_pause_is_not_lost_behind_the_end_of_a_failed_trips_pause(start_host, tmp_path):
    script = """
        import colorsys, ctypes, time
        from hitstop.game_agent import add_engine, engine_kit, tick

        class Sluggish(engine_kit.Engine):
            module = "colorsys"
            def install(self, module, services):
                pass
            def hold(self):  # so that requests pile up in a stop
                ctypes.CDLL(None).usleep(100_000)
            idle = hold

        add_engine(Sluggish())
        while True:
            time.sleep(0.01)
            tick()
    """
    game = start_host("run", write_game(tmp_path, script))
    game.go("tick 2")
    game.send("continue &")
    for _ in range(5):
        assert "goes to its end" in game.error("goto 999999999")


@pytest.mark.parametrize("forks", ["on", "off"])
def test_from_a_crash_and_after_the_end(run, forks):
    game = run("replay/hunt.py", "crash", env={"HITSTOP_FORKS": forks})
    assert game.go() == "raise" and game.stop["uncaught"]
    assert game.walk("reverse-step", "reverse-finish") == ["raise", "crash"]
    assert game.walk("present", "continue") == ["raise", "exit"]
    assert game.go("reverse-next") == "raise" and game.stop["past"]
    assert "the game has ended" in game.error("present")
    assert game.go("tick -3") and game.stop["tick"] == 7
    family = psutil.Process(game.process.pid).children(recursive=True)
    assert len(family) >= 3
    game.process.kill()
    wait_for_ends(family)


def test_reverse_next_undoes_next_in_the_live_game_and_in_the_past(debug):
    """The walk leaves calls, passes a generator's yields, an exception and a tick's end."""
    game = debug("replay/hunt.py", "exit")
    game.go("tick 2")
    for is_past in (False, True):
        game.set("wave")
        game.go("reverse-continue" if is_past else "continue")
        game.do(f"delete {game.spec('wave')}")
        walked = []
        for _ in range(13):
            walked.append(place(game))
            game.go("next")
        assert walked[0][1] < game.stop["tick"] and game.stop.get("past", False) == is_past
        assert [game.go("reverse-next") and place(game) for _ in walked] == walked[::-1]


def test_reverse_next_and_finish_as_in_gdb(run):
    game = run("replay/hunt.py", "exit")
    game.set("add", "if frame == 3")
    assert game.go() == "add"
    assert game.walk("reverse-next", "reverse-next", "reverse-finish") == ["note", "each", "play"]
    assert game.walk("reverse-next", "reverse-next", "reverse-next") == ["loop", "tick", "print"]
    assert game.walk("reverse-next", "reverse-step", "reverse-step") == ["play", "loop", "tick"]
    assert "has called this frame" in game.error("reverse-finish")
    game.go("present"), game.do("up")
    assert game.go("reverse-next") == "each"
    game.go("goto 0")
    assert "begins here" in game.error("reverse-step")


def test_reverse_continue_finds_each_stop_that_the_game_would_have_had(debug):
    game = debug("replay/hunt.py", "long")
    game.go("tick 100")
    game.set("add", "if frame % 45 == 3 and amount == 1"), game.set("print", "log {frame}")
    stops = [(game.go("reverse-continue"), game.stop["reason"], game.stop["tick"]) for _ in range(4)]
    assert stops[:3] == [("add", "breakpoint", tick) for tick in (93, 48, 3)] and stops[3][1:] == ("start", 0)
    assert not game.logs() and (game.go(), game.stop["tick"]) == ("add", 3)
    game.do("catch KeyError")
    stops = [(game.go("reverse-continue"), game.stop["reason"], game.stop["tick"]) for _ in range(2)]
    assert stops == [("miss", "error", 2), ("miss", "error", 1)]


def test_turns_of_a_loop_that_look_alike_are_told_apart(start_host, tmp_path):
    write_game(tmp_path, "for _ in [0, 0, 0, 0]:\n    pass\n")
    game = start_host("run", "game.py")
    forward = game.walk(*["step"] * 7)
    assert game.walk(*["reverse-step"] * 6) == forward[-2::-1]
    assert "begins here" in game.error("reverse-step")


def test_stops_within_a_statement(run):
    game = run("replay/hunt.py", "exit", at="add")
    assert game.walk("finish", "reverse-step", "present", "reverse-next") == ["each", "add", "each", "each"]
    game.go("present"), game.do("watch total")
    assert game.go() == "add"
    old = game.stop["old"]
    assert game.go("reverse-step") == "add" and game.value("total") == old
    assert game.walk("present", "continue", "reverse-continue", "reverse-step") == ["add"] * 4
    assert game.go() == "add" and game.stop["reason"] == "watch"
    game.do("!total = None")
    assert game.go("next") == "waves" and game.value("total") != "None"


CALLED_BACK = """
    import heapq
    def first(_):
        return 0
    def second(_):
        return 0
    def main():
        heapq.nsmallest(1, [first, second], key=lambda each: each(0))
        return first(0) + second(0)
    main()
    """


def test_calls_that_change_nothing_are_told_apart(start_host, tmp_path):
    write_game(tmp_path, CALLED_BACK)
    game = start_host("run", "game.py")
    game.do("break second")
    assert game.walk("continue", "finish", "finish") == ["game.py:6", "game.py:8", "game.py:8"]
    assert game.stop["function"] == "main" and game.go("reverse-step") == "game.py:6"
    game.go("present"), game.do("break first")
    assert game.walk("continue", "finish", "reverse-step") == ["game.py:4", "game.py:9", "game.py:4"]


WAITING = """
    import os
    # It tells of its wait from within the call, so no pause can come between the two.
    commands = iter(["true", "echo waits; exec sleep 999"])
    more = iter([1, 1])
    while next(more):
        os.system(next(commands))  # no variable shows which turn this is
        pass
    """


@pytest.mark.posix("its shell")
def test_from_a_game_that_waits_in_a_call(start_host, tmp_path):
    write_game(tmp_path, WAITING)
    game = start_host("run", "game.py")
    game.send("continue &")
    game.wait_for_output("waits")
    assert game.walk(*["reverse-step"] * 4) == ["game.py:7", "game.py:6", "game.py:8", "game.py:7"]


def test_the_past_ends_where_the_live_game_has_stopped(start_host, tmp_path):
    write_game(tmp_path, "hp = 1\nfor _ in 0, 0, 0:\n    pass\nhp = 2\n")
    game = start_host("run", "game.py")
    here = game.walk(*["step"] * 5)[-1]
    assert game.walk("reverse-step", "step", "step") == ["game.py:2", here, here]
    assert (game.stop["reason"], game.value("hp")) == ("end", "1")
    assert game.walk(*["reverse-step"] * 4) == ["game.py:2", "game.py:3", "game.py:2", "game.py:1"]
    game.go("present"), game.go("next")
    game.send("restart")
    game.wait_for("joined")
    game.do("game 1")
    assert game.go("why hp") == "game.py:1" and game.stop["new"] == "1"


def test_what_the_user_did_to_the_live_game_is_in_its_past(run):
    game = run("replay/hunt.py", "exit", at="add")
    game.do("!total = 1000")
    assert game.walk("reverse-step", "step") == ["note", "add"] and game.value("total") == "1000"


RELOADED = """
    from hitstop.game_agent import tick
    def play(turn):
        first = turn
        second = turn
    for turn in range(9):
        play(turn)
        tick()
    """


def test_a_breakpoint_stays_with_its_statement_across_a_reload(start_host, tmp_path):
    write_game(tmp_path, RELOADED)
    game, script = start_host("run", "game.py"), tmp_path / "game.py"
    game.go("tick 2"), game.do("break game.py:5 if turn")
    script.write_text(script.read_text().replace("    first =", "    added = 1\n    more = 2\n    first ="))
    game.do("reload")
    assert game.walk("continue", "reverse-continue", "continue") == ["game.py:7", "game.py:5", "game.py:7"]
    game.go("present")
    assert [tick for tick, _ in game.result("history at game.py:6 log {turn}")["values"]] == [0, 1, 2]
    assert [tick for tick, _ in game.result("history at game.py:5")["values"]] == [2]
    game.go("goto 1"), game.do("delete all"), game.do("break game.py:4")
    assert game.walk("continue", "continue", "present", "continue") == [f"game.py:{n}" for n in (4, 6, 7, 6)]
    assert not game.all("notice")


LONG_CALLS = """
    import importlib.util, os, sys
    from hitstop.game_agent import tick
    spec = importlib.util.find_spec("lazy")
    spec.loader = importlib.util.LazyLoader(spec.loader)
    sys.modules["lazy"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["lazy"])
    sys.modules["__main__"] = sys.modules.pop("__main__")  # a search for it passes the lazy one
    loaded = False
    def level(ticks):
        for frame in range(ticks):
            tick()
    for number, ticks in enumerate([30, 30, 700, 1]):
        level(ticks)
    """


def test_back_out_of_a_long_call_and_a_question_loads_no_lazy_module(start_host, tmp_path):
    write_game(tmp_path, LONG_CALLS)
    (tmp_path / "lazy.py").write_text("import __main__\n__main__.loaded = True\n")
    game = start_host("run", "game.py")
    game.go("tick 700")
    assert game.go("reverse-finish") == "game.py:14" and (game.stop["tick"], game.value("number")) == (
        60,
        "2",
    )
    assert game.walk("reverse-next", "reverse-next") == ["game.py:13", "game.py:14"]
    assert game.stop["tick"] == 30 and {text for _, text in game.result("history loaded")["values"]} == {
        "False"
    }


def test_a_crash_in_the_first_moment_has_a_past_and_an_empty_recording_is_refused(start_host, tmp_path):
    write_game(tmp_path, "import os\nos.kill(os.getpid(), 9)\n")
    game = start_host("run", "--record", "run.hitstop", "game.py")
    assert game.walk("continue", "goto 0") == ["exit", "game.py:1"]
    whole = (tmp_path / "run.hitstop").read_bytes()
    header = chunks.HEAD.unpack_from(whole, chunks.START.size)[2]
    (tmp_path / "empty.hitstop").write_bytes(whole[: chunks.START.size + chunks.HEAD.size + header])
    assert "first line" in start_host("replay", "--trust", "empty.hitstop").wait_for("error")["message"]


def test_a_game_that_another_has_paused_waits_in_the_present(start_host, tmp_path):
    write_game(
        tmp_path, "import time\nfrom hitstop.game_agent import tick\nwhile 1:\n    time.sleep(0.01), tick()\n"
    )
    host = start_host()
    for _ in range(2):
        host.start_game("game.py")
        host.wait_for("joined")
    host.do("game 1"), host.go("tick"), host.send("continue &")
    host.do("game 2"), host.go("tick 3"), host.do("together on"), host.do("game 1")
    host.send("goto 0")
    host.wait_for("stopped", where=lambda stop: stop.get("past"))
    host.go("present")
    assert (host.stop["game"], host.stop["reason"], host.value("1 + 1")) == (1, "pause", "2")


def test_a_recording_that_is_full_names_the_tick_that_it_really_reaches(start_host, tmp_path):
    loop = "import os\nfrom hitstop.game_agent import tick\nwhile 1:\n    os.urandom(60_000), tick()\n"
    write_game(tmp_path, loop)
    (tmp_path / "pyproject.toml").write_text("[tool.hitstop]\nrecording-mb = 1\n")
    game = start_host("run", "game.py")
    game.go("tick 3"), game.go("tick 30")
    said = game.seen("notice", lambda event: "ends at tick" in event["message"])["message"]
    game.go("goto end")
    assert f"ends at tick {game.stop['tick']}," in said and game.stop["tick"] >= 3


THREADS = """
    import queue, threading
    from hitstop.game_agent import tick
    jobs, done = queue.Queue(), queue.Queue()
    def work():
        while job := jobs.get():
            twice = job * 2
            done.put(twice)
    threading.Thread(target=work).start()
    for job in (1, 2, 3):
        jobs.put(job)
        done.get()
        threading._active_limbo_lock.acquire()  # as a thread that starts or ends may wait for its turn
        tick()
    jobs.put(0), [threading._active_limbo_lock.release() for _ in range(3)]
    """


def test_a_thread_goes_back_through_its_own_statements(start_host, tmp_path):
    write_game(tmp_path, THREADS)
    game = start_host("run", "game.py")
    game.do("break game.py:8 if job == 3")
    assert game.go() == "game.py:8"
    walked = [(game.go("reverse-step"), game.value("job")) for _ in range(3)]
    assert walked == [("game.py:7", "3"), ("game.py:6", "2"), ("game.py:8", "2")]


SEEDS = range(int(os.environ.get("HITSTOP_BACKWARD_SEEDS", 1)))


@pytest.mark.parametrize("seed", SEEDS)
def test_walking_backward_visits_the_forward_walks_places_and_values(start_host, tmp_path, tracing, seed):
    engine, placement = tracing
    text = program(2 * seed + (placement == "events"), functions=5)
    write_game(tmp_path, "from hitstop.game_agent import tick\n" + text.replace("print(*values)", "tick()"))
    game = start_host("run", "--engine", engine, "game.py", env={"HITSTOP_PLACEMENT": placement})
    game.do("break note if False")
    game.do(f"break f{seed % 5}")
    game.go()

    def look():
        return game.stop["function"], game.stop["line"], game.stop["tick"], variables(game)

    forward = [look()]
    while len(forward) < 25 and game.go("step") != "exit":
        forward.append(look())
    assert [game.go("reverse-step") and look() for _ in forward[1:]] == forward[-2::-1]


def test_ctrl_c_ends_a_long_search_and_the_stop_is_as_it_was(start_host, tmp_path):
    write_game(
        tmp_path,
        """
        import ctypes
        from hitstop.game_agent import tick
        for frame in range(5):
            while frame == 2 and ctypes.CDLL(None).access(b"slow", 0) == 0:  # unseen by the recording
                pass
            tick()
        """,
    )
    game = start_host("run", "game.py")
    game.go("tick 4"), game.go("goto 1")
    (tmp_path / "slow").touch()
    game.do("!frame = 'altered'")
    game.send("goto 3")
    assert "`goto`: replaying tick" in game.wait_for("progress")["message"]
    game.interrupt()
    assert game.wait_for("error")["message"] == "`goto` was cancelled"
    assert game.value("frame") == "'altered'"
    game.go("next")
    assert (game.stop["tick"], game.value("frame")) == (1, "1")


@pytest.mark.first
def test_a_game_that_the_host_cannot_see_replays_itself(start_host, tmp_path):
    """As one on another machine does. Here the host is kept from finding its process."""
    (hidden := tmp_path / "hidden").mkdir()
    (hidden / "sitecustomize.py").write_text(
        "import psutil\npsutil.Process = lambda pid: int('no such process')\n"
    )
    host = start_host(env={"PYTHONPATH": str(hidden), "TMPDIR": str(tmp_path)})
    host.script = HUNT
    process = host.start_game(HUNT, "exit", env={"PYTHONPATH": ""})
    host.wait_for("joined")
    host.go("tick 4")
    then = place(host)
    host.go("tick 2")
    assert host.go("tick -2") and host.stop["past"] and place(host) == then
    assert not python_of(process).children() and not python_of(host.process).children()

    def replay_and_spawner():
        replay = psutil.Process(int(host.value("__import__('ctypes').CDLL(None).getpid()")))
        return [replay, replay.parent()]

    family = replay_and_spawner()
    family[1].kill()
    host.patience += 15
    assert "does not answer" in host.wait_for("error")["message"]
    assert host.go("tick -2") and host.stop["past"] and place(host) == then
    family += replay_and_spawner()
    assert host.walk("present", "continue") == ["loop", "exit"] and process.wait() == 0
    assert "out of reach" in host.error("goto 1")
    wait_for_ends(family)


def test_a_run_that_is_not_recorded_says_so(start_host):
    game = start_host("run", "--no-record", HUNT, "exit")
    game.go("tick 2")
    assert all("not recorded" in game.error(command) for command in ("goto 1", "reverse-next", "tick -1"))


def test_in_an_editor(tmp_path):
    editor = Editor(tmp_path)
    try:
        editor.script = HUNT
        configuration = {"program": str(HUNT), "args": ["exit"], "cwd": str(tmp_path)}
        editor.launch(configuration, {HUNT: editor.points(("print", {"condition": "frame in (2, 5)"}))})
        assert editor.capabilities["supportsStepBack"]
        assert editor.landing() == editor.go() == "print"
        thread = editor.stop["threadId"]
        assert editor.go("stepBack") == "play" and editor.stop["description"].startswith("[past] ")
        assert editor.go("reverseContinue") == "print" and editor.value("frame") == "2"
        assert editor.request("threads")["threads"] == [{"id": thread, "name": "MainThread (past)"}]
        editor.evaluate("/present", "repl")
        assert editor.landing() == "print" and editor.value("frame") == "5"
        assert editor.stop["threadId"] == thread and "past" not in editor.stop["description"]
    finally:
        editor.close()
