"""The gate, the recorder and the player together."""

from support.host import PATIENCE
from support.replay import assert_replays, record, replay, start_recording, write_game


def test_clocks_and_chance_replay_and_differ_between_runs(tmp_path):
    game = write_game(
        tmp_path,
        """
        import os, random, time
        from hitstop.game_agent import tick
        print({"a", "b", "c", "d", "e", "f"}, "PYTHONHASHSEED" in os.environ)
        for _ in range(3):
            time.sleep(0.001)
            print(time.time(), time.monotonic_ns(), random.random(), random.Random().random())
            print(os.urandom(8).hex())
            tick()
        """,
    )
    first, second = record(tmp_path, game), record(tmp_path, game)
    assert "False" in second
    assert all(one != other for one, other in zip(first.split()[7:], second.split()[7:], strict=True))
    assert assert_replays(tmp_path, second).tick == 3


def test_threads_hand_over_in_the_recorded_order(tmp_path):
    game = write_game(
        tmp_path,
        """
        import queue, random, threading, time
        from concurrent.futures import ThreadPoolExecutor
        from hitstop.game_agent import tick
        inbox, done = queue.Queue(), threading.Event()
        def load(name):
            for number in range(20):
                time.sleep(0.001)
                inbox.put((name, number))
        loaders = [threading.Thread(target=load, args=(name,)) for name in "abc"]
        for each in loaders:
            each.start()
        with ThreadPoolExecutor(2) as pool:
            future = pool.submit(time.sleep, 0.01)
            while any(each.is_alive() for each in loaders) or not inbox.empty():
                try:
                    print(inbox.get(timeout=0.0005), future.done())
                except queue.Empty:
                    print("nothing")
                tick()
        """,
    )
    assert_replays(tmp_path, record(tmp_path, game))


def test_a_reading_out_of_order_is_named_with_its_tick_and_line(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, time
        from hitstop.game_agent import tick
        getenv = ctypes.CDLL(None).getenv
        for number in range(5):
            if number == 3 and getenv(b"OTHER_WAY"):
                time.monotonic()
            time.time()
            tick()
        """,
    )
    record(tmp_path, game)
    played = replay(tmp_path, env={"OTHER_WAY": "1"})
    assert (played.is_exact, played.tick) == (False, 3)
    assert "time.time" in played.message and "time.monotonic, at game.py:7" in played.message


def test_an_engine_that_is_added_late_has_its_sources_recorded_until_one_cannot_be(tmp_path):
    toy = "import ctypes\ndef present(): pass\ndef roll(): return ctypes.CDLL(None).getpid()\ndef odd(): pass"
    write_game(tmp_path, toy, "toy.py")
    game = """
        import toy
        from toy import present, roll
        from hitstop.game_agent import Engine, add_engine, engine_kit as kit
        class Toy(Engine):
            module = "toy"
            def install(self, toy, services):
                services.wrap(toy, "present", lambda original: services.end_tick())
            def declare_sources(self):
                kit.gate.declare(toy, "roll", kit.Source("toy.roll"))
                kit.gate.patcher.replace(toy, "odd", lambda: kit.gate.tape.give_up("it is odd"))
        add_engine(Toy())
        print(roll()), present(), toy.odd(), present()
    """
    with start_recording(tmp_path, write_game(tmp_path, game)) as process:
        printed, errors = process.communicate(timeout=PATIENCE)
    assert "ends at tick 1, and the game goes on: it is odd" in errors
    assert assert_replays(tmp_path, printed).tick == 1


def test_monitors_replay_in_a_library_that_the_game_runs_as_its_main_module(tmp_path):
    (package := tmp_path / "site-packages" / "screeninfo").mkdir(parents=True)
    finder = """
        import ctypes
        from types import SimpleNamespace as Monitor
        def get_monitors():
            return [Monitor(is_primary=bool(ctypes.CDLL(None).getenv(b"HAS_MONITOR")))]
    """
    write_game(package, finder, "screeninfo.py")
    write_game(package, "from .screeninfo import get_monitors", "__init__.py")
    write_game(package, "import os, screeninfo\nprint(os.urandom(8), screeninfo.get_monitors())", "demo.py")
    game = write_game(tmp_path, "import runpy\nrunpy.run_module('screeninfo.demo', run_name='__main__')")
    env = {"PYTHONPATH": str(package.parent)}
    printed = record(tmp_path, game, env=env | {"HAS_MONITOR": "1"})
    assert "is_primary=True" in printed
    assert_replays(tmp_path, printed, env=env)
