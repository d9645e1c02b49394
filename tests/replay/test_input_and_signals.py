"""Standard input, the terminal, and signals."""

import os
import signal
from functools import partial

import pytest

from support.host import PATIENCE
from support.replay import assert_replays, record, replay, start_recording, write_game

READER = """
    import os, select, sys
    print(os.read(0, 3), select.select([sys.stdin], [], [], 30)[0] == [sys.stdin])
    print(input("name? "), sys.stdin.readline(), next(sys.stdin), sys.stdin.read(2), len(sys.stdin.read()))
    try:
        input()
    except EOFError as error:
        print(error, sys.stdin.buffer.read())
"""
TYPED = "rawfirst\nsecond é\nthird\n" + "x" * 20_000


def test_standard_input_replays_from_a_pipe(tmp_path):
    printed = record(tmp_path, write_game(tmp_path, READER), input=TYPED)
    assert "name? first second é" in printed and "19998" in printed
    assert_replays(tmp_path, printed)


def test_standard_input_replays_from_a_file(tmp_path):
    (tmp_path / "typed").write_text(TYPED, "utf-8")
    game = write_game(tmp_path, READER)
    with open(tmp_path / "typed") as typed, start_recording(tmp_path, game, stdin=typed) as process:
        printed, _ = process.communicate(timeout=PATIENCE)
    assert "19998" in printed
    assert_replays(tmp_path, printed)


@pytest.mark.posix("a pty")
def test_a_terminal_replays_without_one(tmp_path):
    game = write_game(
        tmp_path,
        """
        import array, fcntl, getpass, os, sys, termios, tty
        size = array.array("h", [9] * 4)
        fcntl.ioctl(1, termios.TIOCGWINSZ, size)
        seen = [sys.stdin.isatty(), os.isatty(1), os.get_terminal_size(), size, input("name? ")]
        seen.append(getpass.getpass("word? "))
        tty.setraw(0)
        print("key? ", flush=True)
        print(*seen, sys.stdin.read(1), file=sys.stderr)
        """,
    )
    near, far = os.openpty()
    with start_recording(tmp_path, game, stdin=far, stdout=far, start_new_session=True) as process:
        os.close(far)
        for prompt, answer in (("name? ", b"blue\n"), ("word? ", b"green\n")):
            assert process.stderr.read(len(prompt)) == prompt
            os.write(near, answer)
        shown = b""
        while b"key? " not in shown:
            shown += os.read(near, 100)
        os.write(near, b"q")
        seen = process.stderr.read().strip()
    os.close(near)
    assert seen.startswith("True True") and seen.endswith("[0, 0, 0, 0]) blue green q")
    played = replay(tmp_path)
    assert played.is_exact and played.stderr.strip() == seen, played


@pytest.mark.posix("signals")
def test_handlers_run_at_the_same_place_in_a_replay(tmp_path):
    game = write_game(
        tmp_path,
        """
        import signal, time
        from hitstop.game_agent import tick
        steps, heard = 0, []
        def hear(number, frame):
            heard.append((steps, frame.f_code.co_name))
        def too_slow(number, frame):
            raise TimeoutError(time.monotonic())
        signal.signal(signal.SIGALRM, hear)
        signal.setitimer(signal.ITIMER_REAL, 0.0003, 0.0003)
        while len(heard) < 1000:
            for _ in range(100):
                steps += 1
            tick()
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, too_slow)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            for _ in range(600):  # Python misses a signal that comes just as a sleep begins, until its end
                time.sleep(0.1)
        except TimeoutError as error:
            print(error, heard)
        signal.signal(signal.SIGUSR1, lambda *_: print("heard"))
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        signal.raise_signal(signal.SIGUSR1)
        print(signal.sigpending())
        print(signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1]))
        """,
    )
    assert_replays(tmp_path, record(tmp_path, game))


def interrupt(tmp_path, loop_body):
    game = write_game(
        tmp_path,
        f"""
        from hitstop.game_agent import tick
        steps = 0
        try:
            print("ready", flush=True)
            while True:
                steps += 1
                {loop_body}
        except KeyboardInterrupt:
            print(steps)
        """,
    )
    by_default = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start_recording(tmp_path, game, preexec_fn=by_default) as process:
        try:
            ready = process.stdout.readline()
            process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert process.returncode == 0, stderr
    return ready + stdout, stderr


@pytest.mark.posix("signals")
def test_ctrl_c_replays(tmp_path):
    printed, stderr = interrupt(tmp_path, "steps % 1000 or tick()")
    assert not stderr
    assert_replays(tmp_path, printed)


@pytest.mark.posix("signals")
def test_ctrl_c_reaches_a_game_that_reads_nothing(tmp_path):
    printed, stderr = interrupt(tmp_path, "steps = 0")
    assert not stderr
    assert_replays(tmp_path, printed)


@pytest.mark.posix("signals")
def test_an_error_of_a_handler_shows_the_games_frames_alone(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, pygame, signal, traceback
        send = getattr(ctypes.CDLL(None), "raise")
        pygame.display.set_mode((8, 8))
        def refuse(*_):
            raise TimeoutError
        signal.signal(signal.SIGURG, refuse)
        try:
            send(signal.SIGURG)
            pygame.display.flip()
        except TimeoutError as error:
            print([each.name for each in traceback.extract_tb(error.__traceback__)])
        """,
    )
    printed = record(tmp_path, game)
    assert printed.endswith("['<module>', 'refuse']\n")
    assert replay(tmp_path).is_exact
