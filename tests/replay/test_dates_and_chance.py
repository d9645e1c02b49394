"""Dates, the rest of chance, and facts of the process and the machine."""

import subprocess
import sys

import pytest

from support.replay import assert_replays, feed, record, write_game


@pytest.mark.posix("TZ, and its clocks")
def test_dates_replay_in_another_time_zone(tmp_path):
    game = write_game(
        tmp_path,
        """
        import os, resource, time
        from datetime import UTC, date, datetime, timedelta, timezone
        class Moment(datetime):
            pass
        print(datetime.now(), datetime.now(tz=timezone(timedelta(hours=2))), repr(Moment.now(UTC)))
        print(datetime.utcnow(), datetime.today(), date.today(), datetime.now().astimezone())
        print(time.localtime(), time.localtime(None).tm_zone, time.gmtime(), time.ctime(), time.asctime())
        print(time.strftime("%c %Z"), time.tzname, time.timezone, time.mktime((2020, 7, 1) + (0,) * 6))
        print(datetime.fromtimestamp(0), time.localtime(0).tm_hour, time.strftime("%H", time.localtime(0)))
        print(time.clock_gettime(time.CLOCK_MONOTONIC), time.clock_gettime_ns(time.CLOCK_REALTIME))
        print(os.times(), resource.getrusage(resource.RUSAGE_SELF))
        """,
    )
    printed = record(tmp_path, game, env={"TZ": "AAA-9"})
    assert "1970-01-01 09:00:00 9 09" in printed
    assert_replays(tmp_path, printed, env={"TZ": "BBB+5"})


@pytest.mark.wine_lacks("numpy aborts on import")
def test_the_dates_of_numpy_and_logging_replay(tmp_path):
    text = """
        import logging, pickle, time, numpy
        from numpy import datetime64
        before = time.time()
        now, today = datetime64("now"), datetime64(b"Today")
        assert int(before) <= now.astype(int) <= time.time() and pickle.loads(pickle.dumps(now)) == now
        print(now, today, datetime64("NOW", "ms"), logging.makeLogRecord({}).relativeCreated)
        print(now.dtype, today.dtype, datetime64(), datetime64(3, "D"), datetime64("2001-02"))
        time.sleep(1)  # so that a replay has another second
    """
    printed = record(tmp_path, write_game(tmp_path, text))
    assert printed.endswith("datetime64[s] datetime64[D] NaT 1970-01-04 2001-02\n")
    assert_replays(tmp_path, printed)


def test_the_machines_own_zone_goes_with_the_recording(tmp_path, monkeypatch):
    monkeypatch.delenv("TZ", raising=False)
    game = write_game(tmp_path, "import time; print(time.tzname, time.localtime(0))")
    assert_replays(tmp_path, record(tmp_path, game), env={"TZ": "BBB+5:17"})


def test_a_recorded_game_sees_what_a_plain_one_does(tmp_path):
    game = write_game(
        tmp_path,
        """
        import os, pickle, signal, socket, sys, time, traceback
        from datetime import date, datetime
        datetime.utcnow()
        for each in (datetime.now, date.today, time.localtime, os.getpid, socket.gethostname):
            print(each.__name__, pickle.loads(pickle.dumps(each)) == each)
        print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
        print(signal.signal(signal.SIGTERM, print), signal.signal(signalnum=signal.SIGTERM, handler=print))
        sock = socket.socket()
        for call in (
            lambda: datetime.now(3), lambda: time.strftime(), lambda: time.localtime(1, 2),
            lambda: os.read("x", 1), lambda: os.write(99, b""), lambda: sock.send("text"),
            lambda: sock.sendto(b""), lambda: sock.connect(), lambda: sock.recv_into(b"fixed"),
            lambda: socket.socket(family="x"), lambda: os.kill("x", 0), lambda: os.system(),
            lambda: signal.raise_signal(signal.SIGINT),
        ):
            try:
                call()
            except BaseException:
                traceback.print_exc(file=sys.stdout)
        """,
    )
    recorded, plain = (
        subprocess.run([sys.executable, *way], cwd=tmp_path, capture_output=True, text=True, check=True)
        for way in (["-m", "hitstop.game_agent", game, "+recordfile", "run.hitstop"], [game])
    )
    assert (recorded.stdout, recorded.stderr) == (plain.stdout, plain.stderr)


@pytest.mark.wine_lacks("numpy aborts on import")
def test_all_chance_replays_and_differs_between_runs(tmp_path):
    game = write_game(
        tmp_path,
        """
        import os, random, secrets, tempfile, uuid
        import numpy as np
        print(np.random.rand(), np.random.RandomState().rand(), np.random.default_rng().random())
        np.random.seed()
        print(np.random.rand(), np.random.SeedSequence().entropy)
        print(secrets.token_hex(), secrets.randbelow(10**30), random.SystemRandom().random())
        print(uuid.uuid1(), uuid.uuid1(clock_seq=3), uuid.uuid4(), random.random())
        print(os.path.basename(tempfile.mktemp()))
        if os.name == "posix":
            with open("/dev/urandom", "rb") as device:
                print(device.read(8).hex(), os.read(device.fileno(), 8).hex())
        """,
    )
    first, second = record(tmp_path, game), record(tmp_path, game)
    assert all(one != other for one, other in zip(first.split(), second.split(), strict=True))
    assert_replays(tmp_path, second)


@pytest.mark.linux("its facts")
def test_facts_of_the_process_and_the_machine_replay(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes.util, getpass, locale, os, platform, pwd, shutil, socket, sys
        print(os.getpid(), os.getppid(), os.getuid(), os.cpu_count(), os.sched_getaffinity(0))
        print(os.getloadavg())
        print(socket.gethostname(), os.uname(), pwd.getpwuid(os.getuid()), getpass.getuser())
        print(platform.platform(), platform.uname(), platform.processor(), platform.architecture())
        print(shutil.get_terminal_size(), sys.stdout.isatty(), ctypes.util.find_library("m"))
        print(locale.getlocale(), locale.setlocale(locale.LC_ALL, ""), locale.getlocale(locale.LC_TIME))
        print(locale.getencoding(), locale.localeconv())
        """,
    )
    printed = record(tmp_path, game, env={"LC_ALL": "C.UTF-8"})
    assert_replays(tmp_path, printed, env={"LC_ALL": "C"})


def test_a_games_own_module_is_not_taken_for_a_library(tmp_path):
    write_game(tmp_path, "calls = []\ndef platform():\n    calls.append(1)", "platform.py")
    game = write_game(tmp_path, "import platform; platform.platform(); print(platform.calls)")
    assert assert_replays(tmp_path, record(tmp_path, game)).stdout == "[1]\n"


def test_edited_code_that_waits_for_a_clock_goes_on_and_time_never_goes_back(tmp_path):
    text = """
        import datetime, os, time
        from hitstop.game_agent import tick
        def wait(read, span):
            start = read()
            while read() - start < span:
                pass
        last = 0
        for number in range(3):
            assert last < (last := time.monotonic())
            {more}
            tick()
        print("done")
        """
    record(tmp_path, write_game(tmp_path, text.format(more="")))
    waits = (
        "wait(time.monotonic, 0.05); wait(time.time_ns, 5e7); wait(lambda: os.times().elapsed, 0.05); "
        "wait(datetime.datetime.now, datetime.timedelta(seconds=0.05)); "
        "time.sleep(3600); assert last + 3600 < (last := time.monotonic())"
    )
    write_game(tmp_path, text.format(more=waits))
    played = feed(tmp_path)
    assert played.is_exact and played.stdout == "done\n", played
