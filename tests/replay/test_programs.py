"""Other programs: a replay hears what they said, and starts none."""

import multiprocessing

import pytest

from support.replay import assert_replays, record, replay, start_recording, write_game

pytestmark = pytest.mark.posix("on Windows another program ends the recording")


def test_every_way_to_start_a_program_replays_and_starts_nothing(tmp_path):
    game = write_game(
        tmp_path,
        """
        import gc, os, signal, subprocess, sys, webbrowser
        from subprocess import PIPE
        LINE = "echo x >> started; echo $$"
        QUIET = "echo x >> started; exit 3"
        print(subprocess.run(LINE, shell=True, capture_output=True, text=True))
        print(subprocess.check_output(["sh", "-c", LINE], close_fds=False), subprocess.getoutput(LINE))
        print(subprocess.call(QUIET, shell=True), os.system(QUIET), os.popen(LINE).read())
        print(len(subprocess.run(["cat"], input=b"x" * 200_000, stdout=PIPE).stdout))
        with subprocess.Popen(["cat"], stdin=PIPE, stdout=PIPE, text=True, bufsize=1) as cat:
            print("meow", file=cat.stdin)
            print(cat.pid, cat.stdout.readline(), cat.poll(), cat.stdout.fileno())
        for failing in (["no-such-program"], ["sleep", "60"]):
            try:
                subprocess.run(failing, timeout=0.01)
            except (OSError, subprocess.TimeoutExpired) as error:
                print(repr(error))
        gone = subprocess.Popen(["true"], stdin=PIPE, bufsize=0)
        while gone.poll() is None:
            pass
        try:
            gone.stdin.write(b"x")
        except BrokenPipeError as error:
            print(error)
        cycle = [subprocess.Popen(["true"])]
        cycle.append(cycle)
        del cycle
        gc.collect()
        print(os.waitpid(os.posix_spawnp("sh", ["sh", "-c", QUIET], os.environ), 0))
        print(os.spawnlp(os.P_WAIT, "sh", "sh", "-c", QUIET))
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            os.write(writing, os.urandom(4))
            signal.pause()
        print(pid, reading, os.read(reading, 4), os.kill(pid, signal.SIGKILL), os.wait4(pid, 0))
        print(webbrowser.open("file:///nothing"))
        sys.stdout.flush()
        os.execvp("sh", ["sh", "-c", "echo x >> started"])
        """,
    )
    browser = tmp_path / "browser"
    browser.write_text("#!/bin/sh\necho x >> started\n")
    browser.chmod(0o700)
    printed = record(tmp_path, game, env={"BROWSER": str(browser)})
    started = tmp_path / "started"
    assert started.read_text().count("x") == 10
    started.unlink()
    assert_replays(tmp_path, printed)
    assert not started.exists()


def test_another_command_is_a_departure(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, subprocess
        subprocess.run(["touch", "other" if ctypes.CDLL(None).getenv(b"OTHER_WAY") else "one"])
        """,
    )
    record(tmp_path, game)
    played = replay(tmp_path, env={"OTHER_WAY": "1"})
    assert not played.is_exact and "touch one" in played.message and "touch other" in played.message
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_multiprocessing_replays_without_its_children(tmp_path, method):
    game = write_game(
        tmp_path,
        """
        import ctypes, multiprocessing, os, sys, threading
        from concurrent.futures import ProcessPoolExecutor
        def work(number):
            open("started", "a").close()
            return number, os.getpid(), os.urandom(2)
        def talk(queue, pipe):
            queue.put(work(pipe.recv()))
            pipe.send(work(0))
        def dawdle(frame, event, _):  # between a look at a plain flag and the thread's next reading
            if event == "return" and frame.f_code.co_name == "is_shutting_down":
                ctypes.CDLL(None).usleep(30_000)
        if __name__ == "__main__":
            context = multiprocessing.get_context(sys.argv[1])
            queue, (near, far) = context.Queue(), context.Pipe()
            child = context.Process(target=talk, args=(queue, far))
            child.start()
            near.send(7)
            print(queue.get(), near.poll(30), near.recv(), child.join(), child.pid, child.exitcode)
            with context.Pool(1) as pool:
                print(pool.map(work, range(3)), list(pool.imap_unordered(work, range(3))))
            threading.setprofile(dawdle)
            with ProcessPoolExecutor(1, context) as pool:
                print(list(pool.map(work, range(3))))
        """,
    )
    printed = record(tmp_path, game, method)
    (tmp_path / "started").unlink()
    assert_replays(tmp_path, printed)
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("import multiprocessing; multiprocessing.Value('i')", "memory that is shared"),
        ("import mmap, os; it = mmap.mmap(-1, 8); os.fork() or os._exit(0)", "memory that is shared"),
        ("import subprocess; subprocess.run('true', stdout=open('out', 'w+'))", "shares a file"),
    ],
)
def test_what_cannot_replay_ends_the_recording_and_not_the_game(tmp_path, code, why):
    with start_recording(tmp_path, write_game(tmp_path, f"{code}\nprint('on')")) as game:
        stdout, stderr = game.communicate()
    assert stdout == "on\n" and "the recording ends" in stderr and why in stderr


def test_a_debugged_game_with_python_children_replays(start_host, tmp_path):
    script = write_game(
        tmp_path,
        """
        import datetime, multiprocessing, os, socket, subprocess, sys
        if __name__ == "__main__":
            left, right = socket.socketpair()
            left.send(os.urandom(3))
            breakpoint()
            print(subprocess.check_output([sys.executable, "-c", "import os; print(os.getpid())"]))
            child = multiprocessing.get_context("spawn").Process(target=os.getpid)
            child.start()
            child.join()
            print(child.pid, right.recv(3), datetime.datetime.now())
        """,
    )
    host = start_host("run", "--record", "run.hitstop", script, env={"HITSTOP_CHECKS": "all"})
    host.go()
    host.do("p datetime.datetime.now(), left, os.getpid()")
    game = host.stop["game"]
    host.send("continue")
    host.wait_for("exited", where=lambda event: event["game"] == game)
    assert_replays(tmp_path, host.output())
