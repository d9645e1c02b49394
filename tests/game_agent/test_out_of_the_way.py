"""The agent shares a process with the game, and the game must not notice."""

import _imp
import subprocess
import sys
from textwrap import dedent

import pytest

DEPENDENCIES = ["msgpack", "enet", "cryptography", "platformdirs", "cffi", "_cffi_backend", "noise", "psutil"]
POSIX = pytest.mark.posix("it needs POSIX")


@pytest.fixture
def play(start_host, tmp_path):
    def play(source, *arguments):
        (tmp_path / "game.py").write_text(dedent(source))
        return start_host("run", "game.py", *arguments)

    return play


def write_namesakes(folder, names):
    """Each says that it was run, and by whom."""
    for name in names:
        (folder / f"{name}.py").write_text(f"import sys\nsys.stdout.write('ran {name}\\n')\nMINE = True\n")


def test_a_game_may_have_a_file_named_like_any_module(play, tmp_path, monkeypatch):
    monkeypatch.delenv("HITSTOP_KEY")  # the key file takes more imports
    names = sorted({*sys.stdlib_module_names, *DEPENDENCIES} - {"__main__", "distutils"})
    write_namesakes(tmp_path, names)
    (tmp_path / "pyproject.toml").write_text("[tool.hitstop]\nhud-rows = 3\n")
    # Python never looks for a file of a frozen module, and calls into `threading` at its exit.
    imported = [name for name in names if not _imp.is_frozen(name) and name != "threading"]
    source = f"""
        class Player:
            def __repr__(self): return "a player"
        def update(player):
            return player
        update(Player())
        try: [0][0] / 0
        except ArithmeticError: pass
        for name in {imported}:
            print(name, hasattr(__import__(name), "MINE"))
    """
    game = play(source)
    game.do("break update if player")
    assert game.go() == "game.py:5"
    assert game.value("player") == "a player"
    assert "ZeroDivisionError" in game.error("print 1 / 0")
    for command in (
        "list",
        "where full",
        "breakpoints",
        "entities",
        "watch player.__class__",
        "unwatch",
        "reload",
    ):
        game.do(command)
    game.do("!from hitstop.game_agent import log; log('a').fatal('bad', exc_info=KeyError())")
    game.do("catch ZeroDivisionError")
    assert (game.go(), game.stop["reason"]) == ("game.py:7", "error")
    assert game.go() == "exit"
    plain = subprocess.run([sys.executable, "game.py"], cwd=tmp_path, capture_output=True, text=True)
    assert "queue True" in plain.stdout
    assert (game.output(), game.output("stderr")) == (plain.stdout, plain.stderr)


def test_what_loads_late_works_beside_the_games_own_typing(play, tmp_path):
    write_namesakes(tmp_path, ["typing"])
    game = play("import typing\nhp = 1\nhp = 2\nimport missing\n")
    assert (game.go(), game.stop["reason"]) == ("game.py:4", "error")
    assert game.go("why hp") == "game.py:3"


if sys.version_info >= (3, 15):

    def test_a_game_may_make_every_import_lazy(play, tmp_path, monkeypatch):
        monkeypatch.setenv("PYTHON_LAZY_IMPORTS", "all")
        write_namesakes(tmp_path, ["queue"])
        game = play("""\
            import queue
            from hitstop.game_agent import tick
            for hp in range(9):
                tick()
        """)
        game.go("tick 2")
        assert not game.output()
        game.value("queue")  # this imports it, so a replay has to do so too
        game.wait_for_output("ran queue")
        game.walk("tick 3", "goto 4")
        assert game.value("type(globals()['queue']).__name__") == "'module'"


def test_a_running_game_keeps_its_own_modules_when_it_attaches(start_host, tmp_path, monkeypatch):
    monkeypatch.delenv("HITSTOP_KEY")
    names = ["queue", "socket", "selectors", "token", "dataclasses", "platform", "logging", *DEPENDENCIES[:4]]
    write_namesakes(tmp_path, names)
    (tmp_path / "game.py").write_text(
        dedent(f"""
        import sys, {", ".join(names[::2])}
        path, entries, modules, plain = sys.path, sys.path.copy(), sys.modules.copy(), __import__
        from hitstop.game_agent import attach, hud, log
        attach()
        hud("row", "text")
        log("a").info("entry")
        breakpoint()
        import {", ".join(names)}
        print(all(hasattr(sys.modules[name], "MINE") for name in {names}))
        print(sys.path is path, path == entries, modules.items() <= sys.modules.items(), __import__ is plain)
        """)
    )
    host = start_host()
    game = host.start_game("game.py", launcher=False)
    assert (host.go(), host.seen("log")["message"], host.go()) == ("game.py:8", "entry", "exit")
    lines = game.communicate()[0].splitlines()
    assert lines[-2:] == ["True", "True True True True"]
    assert sorted(lines[:-2]) == sorted(f"ran {name}" for name in names)


@pytest.mark.parametrize("has_host", [False, True])
def test_another_thread_imports_the_games_modules_in_the_middle_of_ours(start_host, tmp_path, has_host):
    """At each import of the main thread's, the other one imports a module of the game's."""
    (tmp_path / "game.py").write_text(
        dedent("""
        import queue, sys, threading
        asked, done = queue.SimpleQueue(), queue.SimpleQueue()
        def load():
            while asked.get():
                try:
                    sys.modules.pop("level", None)
                    import level, platform_
                    done.put(True)
                except ImportError:
                    done.put(False)
        results = []
        def on_event(event, arguments):
            if event == "import" and threading.current_thread() is threading.main_thread():
                asked.put(True)
                results.append(done.get())
        threading.Thread(target=load, daemon=True).start()
        sys.addaudithook(on_event)
        from hitstop.game_agent import attach, hud
        attach()
        hud("row", "text")
        import pygame
        print(len(results) > 50, all(results))
        """)
    )
    for name in ("level", "platform_"):
        (tmp_path / f"{name}.py").touch()
    host = start_host()
    game = host.start_game("game.py", launcher=False, flags=host.flags if has_host else ["--no-host"])
    if has_host:
        assert host.go() == "exit"
    assert game.communicate() == ("True True\n", "")


def test_an_engine_that_a_thread_is_still_importing_is_hooked_once_it_is_whole(tmp_path):
    (tmp_path / "toy.py").write_text(
        dedent("""
        import __main__, sys, traceback
        __main__.has_begun.set()
        while "listen" not in str(traceback.extract_stack(sys._current_frames()[__main__.main])):
            pass
        def present(): pass
        """)
    )
    source = """
        import threading
        from hitstop.game_agent import Engine, add_engine
        class Toy(Engine):
            module = "toy"
            def install(self, toy, services):
                print(hasattr(toy, "present"))
        add_engine(type("Other", (Toy,), {"module": "other"})())
        has_begun, main = threading.Event(), threading.get_ident()
        threading.Thread(target=__import__, args=["toy"], daemon=True).start()
        has_begun.wait()
        add_engine(Toy())
    """
    game = subprocess.run(
        [sys.executable, "-c", dedent(source)], cwd=tmp_path, capture_output=True, text=True
    )
    assert (game.stdout, game.stderr) == ("True\n", "")


def test_an_object_that_cannot_be_read_costs_only_itself_and_only_once(play):
    game = play("""
        import pygame
        class Ball(pygame.sprite.Sprite):
            rect = pygame.Rect(1, 1, 5, 5)
        class Level(pygame.sprite.Group):
            def __init__(self):
                breakpoint()
                super().__init__(Ball())
        class Unhashable(type):
            __hash__ = None
        odd = Unhashable("Odd", (), {})()
        balls = pygame.sprite.Group(Ball(), Ball())
        level = Level()
        breakpoint()
    """)
    found = []
    for _ in range(2):
        game.go()
        found.append([line.partition("  ")[0] for line in game.do("entities").splitlines()])
    assert found == [["balls (2)"], ["balls (2)", "level (1)"]]
    assert game.output("stderr") == ""


TOY = """
    import sys, types
    from hitstop.game_agent import Engine, add_engine, engine_kit
    toy = sys.modules["toy"] = types.ModuleType("toy")
    calls = []
    def present(value):
        calls.append(value)
        return 1 / value
    toy.present = present
    class Toy(Engine):
        module = "toy"
        def install(self, toy, services):
            services.wrap(toy, "present", around)
"""


@pytest.mark.parametrize("body", ["{}['bug']; return present(value)", "present(value); {}['bug']"])
def test_a_wrappers_fault_is_reported_once_and_the_games_call_happens_once(play, body):
    game = play(f"""{TOY}
    def around(present, value): {body}
    add_engine(Toy())
    print(toy.present(2), toy.present(4), calls)
    """)
    game.send("continue")
    assert game.wait_for("exited", expects_fault=True)["code"] == 0
    assert game.output() == "0.5 0.25 [2, 4]\n"
    assert game.output("stderr").count("a fault in around, which is now off") == 1


def test_the_games_own_errors_pass_through_a_wrapper_which_stays_on(play):
    game = play(f"""{TOY}
    import signal
    def on_signal(*arguments): raise TimeoutError
    signal.signal(signal.SIGINT, on_signal)
    def around(present, value):
        if value == "handler": engine_kit.as_game(lambda: [][0])
        if value == "signal": signal.raise_signal(signal.SIGINT)
        return present(value) + 10
    add_engine(Toy())
    for arguments in ([0], [], ["handler"], ["signal"], [1]):
        try: print(toy.present(*arguments))
        except Exception as error: print(type(error).__name__)
    """)
    assert game.go() == "exit"
    assert game.output().split() == ["ZeroDivisionError", "TypeError", "IndexError", "TimeoutError", "11.0"]
    assert game.output("stderr") == ""


def test_an_engine_from_outside_shows_its_native_objects(play):
    game = play("""
        import datetime
        from hitstop.game_agent import Engine, add_engine, engine_kit as kit
        class Dates(Engine):
            module, views = "datetime", {"datetime.date": kit.View(kit.fields_named("year", "isoformat"))}
            def install(self, module, services): pass
        add_engine(Dates())
        day = datetime.date(2020, 1, 2)
        breakpoint()
    """)
    game.go()
    assert "isoformat = '2020-01-02'" in game.do("expand day")


@POSIX
def test_a_signal_that_the_game_has_blocked_waits_for_it(play):
    game = play("""
        import os, signal
        from hitstop.game_agent import log
        log("a").info("so that there are more threads of ours")
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        os.kill(os.getpid(), signal.SIGUSR1)
        breakpoint()
        print(signal.sigwait({signal.SIGUSR1}).name, len(signal.pthread_sigmask(signal.SIG_BLOCK, ())))
    """)
    assert (game.go(), game.go(), game.output()) == ("game.py:7", "exit", "SIGUSR1 1\n")


def test_a_patched_built_in_behaves_as_one(play):
    source = """
        import copy, enum, pickle, time, pygame
        class Clock(enum.Enum):
            WALL, STEADY, TICKS = time.time, time.monotonic, pygame.time.get_ticks
        class Holder:
            now = time.perf_counter
        print(len(Clock), type(Holder().now()), time.time, time.time.__name__, time.time.__doc__[:6])
        print(pickle.loads(pickle.dumps(time.time)) is copy.deepcopy(time.time) is time.time)
    """
    game = play(source)
    assert game.go() == "exit"
    assert game.output() == "3 <class 'float'> <built-in function time> time time()\nTrue\n"


@POSIX
@pytest.mark.parametrize(
    "closing",
    [
        "os.closerange(3, 4096)",
        "for number in range(3, 256):\n    with contextlib.suppress(OSError): os.close(number)",
        "for number in range(3, 20): os.dup2(0, number); os.close(number)",
    ],
)
def test_a_game_may_close_every_descriptor(play, tmp_path, closing):
    game = play(
        "import contextlib, os\nfrom hitstop.game_agent import log\nlog('a')\n"
        f"{closing}\n"
        "files = [open(f'{number}.save', 'w') for number in range(100)]\n"
        "log('a').info('entry')\nbreakpoint()\n"
        "for file in files: file.write('saved'); file.close()\n"
    )
    assert (game.go().partition(":")[0], game.go(), game.seen("exited")["code"]) == ("game.py", "exit", 0)
    assert {file.read_text() for file in tmp_path.glob("*.save")} == {"saved"}
    assert "entry" in next((tmp_path / "Saved").iterdir()).read_text()
    assert game.output("stderr") == ""


def test_an_agent_that_cannot_load_costs_one_line():
    source = "import sys; sys.modules['enet'] = None\n"
    source += "from hitstop.game_agent import attach; attach('localhost', 1); print('ran')"
    game = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert (game.stdout, game.stderr.count("\n"), "cannot load the agent" in game.stderr) == (
        "ran\n",
        1,
        True,
    )
