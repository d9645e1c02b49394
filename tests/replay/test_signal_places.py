"""A signal between two readings: its handler runs at once, and in a replay at the same instruction."""

import pytest

from support.replay import assert_replays, compare, feed, record, replay, write_game

pytestmark = pytest.mark.posix("signals")


def test_a_handler_runs_where_it_does_in_a_plain_run(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import contextlib, ctypes, functools, operator, signal, socket, traceback
        from hitstop.game_agent import tick
        send = functools.partial(getattr(ctypes.CDLL(None), "raise"), signal.SIGURG)
        def interrupt(number, frame):
            print("heard in", frame.f_code.co_name, frame.f_lineno, "at step", step)
            raise TimeoutError
        signal.signal(signal.SIGURG, interrupt)
        def at_a_return():
            try:
                return send()
            except TimeoutError:
                print("caught inside")
        def inner():
            try:
                yield
            except TimeoutError:
                print("caught in the generator")
            yield
        def outer():
            yield from inner()
        def in_a_generator():
            next(it := outer())
            list(map(operator.call, (send, it.__next__)))
        def in_a_library():
            with contextlib.closing(type("File", (), {"close": send})):
                pass
        def at_a_start():
            list(map(operator.call, (send, lambda: print("too late"))))
        def in_a_loop():
            global step
            for step in range(500):
                (send if step == 300 else int)()
        for step, case in enumerate((at_a_return, in_a_generator, in_a_library, at_a_start, in_a_loop)):
            try:
                case()
            except TimeoutError as error:
                print([(it.name, it.lineno, it.colno) for it in traceback.extract_tb(error.__traceback__)])
            tick()

        near, far = socket.socketpair()
        far.setblocking(False)
        signal.signal(signal.SIGURG, lambda *_: print("heard"))
        print(signal.set_wakeup_fd(far.fileno()))
        for step in range(1000):
            (send if step == 999 else int)()
        print(near.recv(100), signal.set_wakeup_fd(-1) == far.fileno())
        """,
    )
    assert printed.count("heard in") == 5 and "at step 300" in printed and not ending
    assert_replays(tmp_path, printed)


SAMPLED = """
    import signal, sys, threading
    from hitstop.game_agent import tick
    class Body:
        x = 0
    def move(body):
        body.x += 1  # @move
    def sample(number, frame):
        samples.append((frame.f_code.co_name, frame.f_lineno, [body.x for body in bodies]))
    samples, bodies = [], [Body() for _ in range(3)]
    if sys.argv[1:]:
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
    while len(samples) < 15:
        for turn in range(200):
            for body in set(bodies):
                move(body)
        tick()  # @tick
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(samples)
"""


@pytest.mark.parametrize("arguments", [(), ("with a thread",)])
def test_a_profilers_samples_replay(tmp_path, arguments):
    printed = record(tmp_path, write_game(tmp_path, SAMPLED), *arguments)
    assert_replays(tmp_path, printed)


def test_samples_replay_with_breakpoints_in_either_run(start_host, tmp_path):
    path, outputs = write_game(tmp_path, SAMPLED), []
    for command in (("run", "--record", "run.hitstop", "game.py"), ("replay", "run.hitstop")):
        host = start_host(*command)
        host.script = path
        host.set("move", "if body.x < 0"), host.set("tick", "if turn < 0")
        host.go("continue")
        assert not host.all("diverged") and not any(
            "recording ends" in it["message"] for it in host.all("notice")
        )
        outputs.append(host.output())
    assert outputs[0] == outputs[1] == replay(tmp_path).stdout and outputs[0]


def test_the_search_goes_on_through_stops_and_steps(start_host, tmp_path):
    game = """
        import ctypes, signal
        def hear(number, frame):
            print("heard", total)  # @heard
        def add(count):
            return total + count
        signal.signal(signal.SIGURG, hear)
        total, send = 0, getattr(ctypes.CDLL(None), "raise")
        for count in range(20):
            total = add(count)  # @add
            (send if count == 12 else int)(signal.SIGURG)
        print("done")
    """
    path = write_game(tmp_path, game)
    assert record(tmp_path, path) == "heard 78\ndone\n"
    assert feed(tmp_path).is_exact
    host = start_host("replay", "run.hitstop")
    host.script = path
    host.set("add", "if count == 11"), host.set("heard")
    assert host.walk("continue", "next", "next", "next", "continue")[::3] == ["add", "add"]
    assert host.stop["function"] == "hear" and host.value("total") == "78"
    host.go("continue")
    assert host.output() == "heard 78\ndone\n" and not host.all("diverged")


def test_a_replay_that_misses_the_place_says_so(tmp_path):
    game = """
        import ctypes, signal
        signal.signal(signal.SIGURG, lambda *_: print("heard"))
        unrecorded = ctypes.CDLL(None).getpid()
        getattr(ctypes.CDLL(None), "raise")(signal.SIGURG)
    """
    record(tmp_path, write_game(tmp_path, game))
    played = replay(tmp_path)
    assert not played.is_exact and not played.stdout
    assert "did not come to the place of signal" in played.message and "line 5 in <module>" in played.message


def test_a_library_may_take_another_way_while_the_game_stands_still(tmp_path):
    (tmp_path / "site-packages").mkdir()
    library = """
        import ctypes, signal, time
        def draw():
            if not ctypes.CDLL(None).getenv(b"IS_HIDDEN"):
                getattr(ctypes.CDLL(None), "raise")(signal.SIGURG)
            time.time()
    """
    write_game(tmp_path / "site-packages", library, "windows.py")
    game = """
        import signal, windows
        signal.signal(signal.SIGURG, signal.default_int_handler)
        try:
            windows.draw()
        except KeyboardInterrupt:
            print("interrupted")
    """
    env = {"PYTHONPATH": str(tmp_path / "site-packages")}
    assert record(tmp_path, write_game(tmp_path, game), env=env) == "interrupted\n"
    assert_replays(tmp_path, "interrupted\n", env=env | {"IS_HIDDEN": "1"})
