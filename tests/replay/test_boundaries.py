"""What crosses into native code or another process: saves, locks on files and databases, and signals."""

import sqlite3

import pytest

from support.host import PATIENCE
from support.replay import assert_replays, compare, feed, record, replay, start_recording, write_game

SAVES = """
    import ctypes, os, numpy, PIL.Image
    from hitstop.game_agent import tick
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_char_p
    def read(place):
        return 9 + (getenv(b"OTHER_WAY") == place.encode())
    file = os.open("raw", os.O_CREAT | os.O_WRONLY)
    os.write(file, b"%d %a" % (read("os.write"), object()))
    tick()
    numpy.savez("arrays", grid=numpy.full(3, read("numpy.savez")))
    numpy.full(3, read("ndarray.tofile")).tofile("grid")
    PIL.Image.new("L", (2, 2), read("Image.save")).save("picture.bmp")
    import pygame
    picture = pygame.Surface((2, 2))
    picture.fill(read("pygame.image.save"))
    pygame.image.save(picture, "shot.bmp")
    try:
        pygame.image.save(None, "nothing.bmp")
    except TypeError as error:
        print(error.__traceback__.tb_next)
"""


@pytest.mark.wine_lacks("numpy aborts on import")
def test_an_unrecorded_value_is_caught_where_native_code_saves_it(tmp_path):
    printed = record(tmp_path, write_game(tmp_path, SAVES))
    assert printed.endswith("None\n")
    assert_replays(tmp_path, printed)
    for place in ("os.write", "numpy.savez", "ndarray.tofile", "Image.save", "pygame.image.save"):
        played = replay(tmp_path, env={"OTHER_WAY": place})
        assert not played.is_exact and place in played.message, played
    assert feed(tmp_path, env={"OTHER_WAY": "pygame.image.save"}).is_exact


LOCKED = """
    import sqlite3, traceback
    def attempt(work, *args):
        try:
            work(*args)
        except sqlite3.OperationalError as error:
            print(error, error.sqlite_errorname, len(traceback.extract_tb(error.__traceback__)), end=" ")
        print(read.in_transaction, written.in_transaction)
    def in_block():
        with read:
            read.execute("insert into scores values (1)")
    read, written = sqlite3.connect("read", timeout=0), sqlite3.connect("written", timeout=0)
    attempt(in_block)
    attempt(read.execute, "insert into scores values (2)")
    attempt(read.commit)
    attempt(written.cursor().execute, "insert into scores values (3)")
    attempt(written.execute, "delete from scores")
    attempt(written.executemany, "insert into scores values (?)", [[4], [5]])
    print([each.execute("select * from scores").fetchall() for each in (read, written)])
    attempt(written.executescript, "insert into scores values (6)")
"""


def test_another_programs_lock_on_a_database_replays(tmp_path):
    reader, writer = (sqlite3.connect(tmp_path / name) for name in ("read", "written"))
    try:
        reader.executescript("create table scores (score); begin; select * from scores")
        writer.executescript("create table scores (score); begin immediate")
        printed, ending = compare(tmp_path, LOCKED)
    finally:
        reader.close()
        writer.close()
    assert printed.count("database is locked SQLITE_BUSY") == 6 and "[[(2,)], []]" in printed
    assert "executescript has failed at an unknown point (database is locked)" in ending
    played = replay(tmp_path)
    assert played.is_exact and played.stdout.splitlines() == printed.splitlines()[:-1], played


@pytest.mark.posix("signals")
def test_a_signal_ends_the_wait_for_a_lock_on_a_file(tmp_path):
    printed, ending = compare(
        tmp_path,
        """
        import fcntl, signal
        def give_up(*_):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise TimeoutError
        signal.signal(signal.SIGALRM, give_up)
        with open("lock", "w") as holder, open("lock", "w") as waiter:
            fcntl.flock(holder, fcntl.LOCK_EX)
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.05, 1)  # Python misses one just before the wait
                fcntl.flock(waiter, fcntl.LOCK_EX)
            except TimeoutError:
                print("gave up")
        """,
    )
    assert (printed, ending) == ("gave up\n", "")
    assert_replays(tmp_path, printed)


@pytest.mark.posix("signals")
def test_a_signal_that_has_to_be_sent_again_is_named(tmp_path):
    game = """
        import ctypes, functools, gc, signal, socket
        near, far = socket.socketpair()
        far.setblocking(False)
        signal.set_wakeup_fd(far.fileno())
        heard = []
        signal.signal(signal.SIGURG, lambda *_: heard.append(1))
        send = functools.partial(getattr(ctypes.CDLL(None), "raise"), signal.SIGURG)
        class Litter:
            __del__ = staticmethod(send)
        litter = Litter()
        litter.itself = litter
        del litter
        gc.collect()  # the recording's callback is the first code to run after the signal
        while not heard:
            pass
    """
    with start_recording(tmp_path, write_game(tmp_path, game)) as process:
        try:
            assert "gets its byte again" in process.communicate(timeout=PATIENCE)[1]
        finally:
            process.kill()
