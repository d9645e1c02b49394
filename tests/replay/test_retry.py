"""`retry`: today's code catches up on the recorded input, and the player takes over."""

import shutil
import socket
import sqlite3
import time
from contextlib import closing
from itertools import count
from zlib import crc32

import psutil
import pytest

from benchmarks.dap_client import Refused
from hitstop.recording.outcome import PROGRESS_FILE_NAME
from hitstop.recording.pace import a_second_before_end
from support.dap import Editor
from support.editing import edit
from support.host import GAMES, PATIENCE
from support.needs import need_module
from support.replay import feed, record, replay, write_game
from support.screen import eventually
from support.terminal import Terminal

HEAD = "import os, random, sys, threading, time\nfrom hitstop.game_agent import tick\n"
CHECKED = {"HITSTOP_CHECKS": "all"}


def retry(host, tick=""):
    """The tick of its stop, or the message of its error."""
    host.send(f"retry {tick}")
    event = host.wait_for("stopped", "error")
    if event["event"] == "error":
        return event["message"]
    assert event["reason"] == "tick" and "past" not in event
    return event["tick"]


def assert_exact(host, folder):
    host.do("record save retried.hitstop")
    played = replay(folder, "retried.hitstop")
    assert played.is_exact and played.tick >= host.stop["tick"], played


def test_bytecode_is_written_only_after_the_arrival(start_host, tmp_path):
    text = "import py_compile\nwhile True:\n    py_compile.compile(__file__, 'made.pyc')\n    tick()"
    host = start_host("run", write_game(tmp_path, HEAD + text))
    host.go("tick 2")
    (made := tmp_path / "made.pyc").write_text("today's")
    assert retry(host, 1) == 1 and made.read_bytes() == b"today's"
    host.go("tick 1")
    assert made.read_bytes() != b"today's"


DICE = """
class Die: pass
dice, rolls, own, seeded = {Die() for _ in range(30)}, [], random.Random(), random.Random(7)
for place, die in enumerate(dice):
    die.place = place
steps, last = [], time.perf_counter()
for number in range(1000):
    rolls.append((random.random(), own.random(), seeded.random(), os.urandom(4)))
    assert number != 20, "the bug"
    time.sleep(0.001)
    steps.append((now := time.perf_counter()) - last)
    last, date = now, time.strftime("%s", time.localtime(time.time()))  # @step
    tick()
"""


def test_a_fix_is_played_the_input_and_nothing_is_lost_on_the_way(start_host, tmp_path):
    game = write_game(tmp_path, HEAD + DICE)
    host = start_host("run", "--record", "run.hitstop", "game.py", env=CHECKED)
    host.go()
    assert host.stop["uncaught"] and host.stop["tick"] == 20
    before = [host.value(it) for it in ("repr(rolls[:2])", "hash(tuple(rolls[:10]))", "sum(steps[:10])")]
    hashes, later = host.value("sum(map(hash, dice))"), host.value("rolls[10]")

    assert "has 20 ticks" in retry(host, 21)
    edit(game, "assert number != 20", "assert number !=")
    assert "does not start: SyntaxError" in retry(host, 10)
    write_game(tmp_path, "\nspeed = ", "part.py")
    edit(game, "assert number !=", 'assert __import__("part")')
    assert "SyntaxError: invalid syntax, at part.py:2" in retry(host, 10)
    edit(game, 'assert __import__("part")', "assert number != 5")
    assert "at tick 5 of 10: AssertionError: the bug, at game.py:11" in retry(host, 10)
    edit(game, 'assert number != 5, "the bug"', "number == 3 and sys.exit()")
    assert "at tick 3 of 10: the game has ended" in retry(host, 10)
    assert not host.all("exited") and host.value("number") == "20"

    edit(game, "number == 3 and sys.exit()", "pass")
    host.do("break game.py:10 if number == 4")
    assert retry(host, 10) == 10 and not host.all("diverged")
    assert [host.value(it) for it in ("repr(rolls[:2])", "hash(tuple(rolls))", "sum(steps)")] == before
    assert host.value("sum(map(hash, dice))") == hashes
    began = int(time.time())
    host.go("tick 15")
    assert host.stop["tick"] == 25 and int(host.value("int(date)")) >= began
    assert host.value(f"[a == b for a, b in zip(rolls[10], {later})]") == "[False, False, True, False]"
    assert_exact(host, tmp_path)
    assert replay(tmp_path, "run.1.hitstop")[:2] == (True, 20)

    # Its values are the same in every run, so its own byte tells, and it is named.
    edit(game, "    pass\n", "    place += number == 17\n")
    rolls = host.value("hash(tuple(rolls))")
    assert retry(host) == 25 and host.value("hash(tuple(rolls))") == rolls
    assert [(it["tick"], it["message"]) for it in host.all("diverged")] == [(18, "`place` differs")]
    assert retry(host, 0) == 0 and host.stop["line"] == 1
    assert host.quit() == 0 and replay(tmp_path, "run.3.hitstop")[:2] == (True, 25)


@pytest.mark.parametrize("added", ["", "extra = 'new'\n"])
def test_a_difference_is_told_at_once_though_the_variables_own_byte_is_the_same(start_host, tmp_path, added):
    def byte_of(number):
        return crc32(ascii([number]).encode()) & 0xFF

    twin = next(number for number in count(2) if byte_of(number) == byte_of(1))
    text = "SPEED = 1\nplace = 1\nfor number in range(9):\n    print('one')\n    tick()\n"
    game = write_game(tmp_path, HEAD + text)
    host = start_host("run", "game.py", env=CHECKED)
    host.go("tick 6")
    edit(game, "SPEED = 1\n", "SPEED = 1\n" + added if added else "SPEED = 2\n")
    edit(game, "print('one')", f"print('other'); place = {twin} if number > 2 else 1")
    assert retry(host) == 6
    assert [(it["tick"], it["message"]) for it in host.all("diverged")] == [(4, "a variable differs")]


@pytest.mark.wine_lacks("numpy aborts on import")
def test_only_chance_without_a_seed_of_the_games_is_new_afterwards(start_host, tmp_path):
    text = """
import copy, numpy.random as npr
unseeded = npr, npr.default_rng(), npr.RandomState(), npr.default_rng().spawn(1)[0]
seeded = npr.default_rng(1), npr.RandomState(1), npr.Generator(npr.PCG64(1).jumped())
seeded += (copy.copy(random.Random(1)),)
rolls = []
while True:
    rolls.append([it.random() for it in (*unseeded, *seeded)])
    tick()
"""
    write_game(tmp_path, HEAD + text)
    host = start_host("run", "game.py")
    host.go("tick 2")
    rolls = [host.value(f"rolls[{number}]") for number in (0, 1)]
    assert retry(host, 1) == 1 and host.value("rolls[0]") == rolls[0]
    host.go("tick")
    assert host.value(f"[a == b for a, b in zip(rolls[1], {rolls[1]})]") == str([False] * 4 + [True] * 4)
    rolls = host.value("hash(tuple(rolls[1]))")
    host.go("goto 2")
    assert host.value("hash(tuple(rolls[1]))") == rolls


def test_the_default_tick_is_a_second_before_the_end():
    assert a_second_before_end({"pace": [[0, 60], [300, 30], "no pace"]}, 500) == 470
    assert [a_second_before_end({}, ticks) for ticks in (0, 40)] == [0, 1]


FILES = """
os.makedirs("saves", exist_ok=True)
start = open("saves/slot").read() if os.path.exists("saves/slot") else "none"
log, trace = open("log", "a"), open("trace", "w")
def work():
    while True:
        time.sleep(0.002)
        naps.append(1)
naps = []
threading.Thread(target=work, daemon=True).start()
for number in range(10**9):
    print(number, file=log, flush=number > 3)
    print(number, file=trace, flush=True)
    if number % 4 == 1:
        with open("saves/new", "w") as file:
            file.write(str(number))
        os.replace("saves/new", "saves/slot")
    if number == 10:
        open("saves/late", "w").close()
    if number > 1:
        slot, names = open("saves/slot").read(), os.listdir("saves")
    time.sleep(0.001)
    tick()
"""


def test_files_are_untouched_until_the_live_game_changes_them(start_host, tmp_path):
    write_game(tmp_path, HEAD + FILES)
    host = start_host("run", "game.py")
    host.go("tick 12")
    log, trace, slot = (tmp_path / name for name in ("log", "trace", "saves/slot"))
    assert retry(host, 3) == 3
    assert host.value("start, slot, names") == "('none', '1', ['slot'])" and slot.read_text() == "9"
    host.go("tick")
    assert host.value("slot, len(names)") == "('1', 2)" and slot.read_text() == "9"
    host.go("tick 2")
    assert host.value("slot") == "'5'" and slot.read_text() == "5"
    assert log.read_text().split() == list(map(str, [*range(12), 3, 4, 5]))
    assert trace.read_text().split() == list(map(str, range(6)))
    assert_exact(host, tmp_path)

    shutil.rmtree(slot.parent)
    assert retry(host, 3) == 3 and not slot.parent.exists()
    host.go("tick 3")
    assert slot.read_text() == "5"
    host.do("break game.py:10 if len(naps) > 100")
    assert host.go() == "game.py:10"
    assert not list(tmp_path.rglob("*.before-retry"))


OUTSIDE = """
import socket, sqlite3, subprocess
tick()
peer = socket.create_connection(("127.0.0.1", int(sys.argv[1]))); peer.sendall(b"hello")
tick()
peer.close(); child = subprocess.Popen([sys.executable, "-c", "open('born', 'a').write('x')"])
tick()
child.wait(); scores = sqlite3.connect("scores"); scores.execute("create table best (points)")
scores.execute("insert into best values (0)")
tick()
scores.commit(); scores.close()
tick()
with sqlite3.connect("scores") as scores:
    scores.execute("insert into best values (1)")
tick()
tick()
"""


def test_it_refuses_what_it_cannot_take_over_and_sends_nothing(start_host, tmp_path):
    write_game(tmp_path, HEAD + OUTSIDE)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        host = start_host("run", "game.py", port)
        assert host.go() == "exit"
        server.accept()[0].close()
        assert f"has a connection open (127.0.0.1:{port}), which a retry cannot" in retry(host, 2)
        assert "has started a program that may still run" in retry(host, 3)
        assert f"has the database {tmp_path / 'scores'} open in a transaction" in retry(host, 4)
        assert retry(host, 5) == 5
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    host.go("tick")
    assert host.value("scores.execute('select count(*) from best').fetchone()") == "(3,)"
    assert (tmp_path / "born").read_text() == "x"
    assert_exact(host, tmp_path)


SAVES = """
import sqlite3
saves = sqlite3.connect("saves.db", isolation_level=None)
saves.executescript("pragma journal_mode = wal; pragma foreign_keys = on")
saves.execute("create table if not exists best (n)")
saves.row_factory, cursor = sqlite3.Row, saves.cursor()
saves.create_function("twice", 1, lambda number: 2 * number)
for number in range(99):
    cursor.execute("insert into best values (twice(?))", [number])
    rows = saves.execute("select n from best")
    best = [row["n"] for row in rows] if number != 2 else None
    tick()
"""


def test_an_open_database_moves_to_todays_file(start_host, tmp_path):
    write_game(tmp_path, HEAD + SAVES)
    host = start_host("run", "game.py", env=CHECKED)
    host.go("tick 4")
    assert "saves.db open with a query that has rows left" in retry(host, 3)
    assert retry(host, 2) == 2 and host.value("best") == "[0, 2]" and not host.all("diverged")
    host.go("tick 2")
    assert host.value("best, saves.execute('pragma foreign_keys').fetchone()[0]") == "([0, 2, 4, 6, 4, 6], 1)"
    with closing(sqlite3.connect(tmp_path / "saves.db")) as saves:
        assert [number for (number,) in saves.execute("select n from best")] == [0, 2, 4, 6, 4, 6]
    assert_exact(host, tmp_path)


WRITER = """
import sqlite3
saves = sqlite3.connect("saves.db", isolation_level=None)
saves.execute("create table if not exists best (n)")
for number in range(99):
    saves.execute("insert into best values (?)", [number])
    with open("slot", "w") as slot, open("log", "a") as log:
        print(number, file=slot), print(number, file=log)
    drawn = number > 1 and saves.execute("select random()").fetchone()
    tick()
"""


def test_the_arrival_adds_what_is_new_and_names_what_the_disk_lacks(start_host, tmp_path):
    def retry_and_hear():
        before = len(host.all("notice"))
        assert retry(host, 2) == 2 and host.value("number") == "1"
        return [it["message"] for it in host.all("notice")[before:] if "the way" in it["message"]]

    def ask(query, name="saves.db"):
        with closing(sqlite3.connect(tmp_path / name)) as saves:
            return [value for (value,) in saves.execute(query)]

    game = write_game(tmp_path, HEAD + WRITER)
    host = start_host("run", "game.py", env=CHECKED)
    host.go("tick 4")
    assert retry_and_hear() == []

    new = "create table if not exists top (n unique); create index if not exists down on top (n desc);"
    new = f"saves.executescript('{new} replace into top values (7)')\n"
    new += "os.mkdir('new'); open('new/file', 'w').write('new'); other = sqlite3.connect('other.db')\n"
    edit(game, "for number", new + "other.execute('create table one (n)'); other.close()\nfor number")
    edit(game, "number, file=log", "'x', file=log")
    made, lacked = retry_and_hear()
    assert made == f"{tmp_path / 'saves.db'} has got the tables that the game made on the way: top"
    assert lacked.endswith(", for " + ", ".join(str(tmp_path / it) for it in ("log", "slot")))
    assert (ask("select n from top"), ask("select n from best")) == ([7], [0, 1, 2, 3])
    assert "down" in ask("select name from sqlite_master")
    assert ask("select name from sqlite_master", "other.db") == ["one"]
    texts = [(tmp_path / it).read_text().split() for it in ("new/file", "slot", "log")]
    assert texts == [["new"], ["3"], ["0", "1", "2", "3"]]
    host.go("tick 2")
    assert_exact(host, tmp_path)

    migration = "saves.executescript('create table if not exists half (n); insert into top values (8)')\n"
    edit(game, "for number", migration + "for number")
    [lacked] = retry_and_hear()
    assert "saves.db" in lacked and "half" not in ask("select name from sqlite_master")

    edit(game, migration, "")
    edit(
        game,
        "for number",
        "saves.execute('alter table best rename to was').execute('create table best (n, m)')\nfor number",
    )
    edit(game, "into best", "into was")
    [lacked] = retry_and_hear()
    assert "saves.db" in lacked and "was" not in ask("select name from sqlite_master")


def test_the_users_changes_are_said_to_be_left_out_and_the_way_has_no_frame_times(start_host, tmp_path):
    write_game(tmp_path, HEAD + "for number in range(99):\n    tick()\n")
    host = start_host("run", "game.py")
    host.go("tick 3"), host.do("! lives = 9"), host.go("tick 3")
    host.do("record save run.hitstop")
    told = "your changes to the recorded run are left out: `!` (first at tick 3)"
    assert feed(tmp_path).message == told
    assert retry(host, 5) == 5 and host.seen("notice", lambda it: it["message"] == told)
    host.send("fps")
    assert "frame times begin there" in host.wait_for("error")["message"]
    host.go("tick 3")
    assert host.result("fps")["ticks"] == 3


def test_from_a_file_in_a_project_that_has_moved_and_ctrl_c(start_host, tmp_path):
    (old := tmp_path / "old").mkdir()
    record(old, write_game(old, HEAD + DICE), code=1)
    new = shutil.copytree(old, tmp_path / "new")
    edit(
        new / "game.py",
        'assert number != 20, "the bug"',
        "print('today', os.getpid(), flush=True); sum(iter(int, 1))",
    )
    host = start_host("replay", "run.hitstop", folder=new)
    host.go("goto 7")
    rolls = host.value("hash(tuple(rolls))")
    host.send("retry")
    host.wait_for_output("\n")
    spinning = psutil.Process(int(host.output().split()[-1]))
    host.interrupt()
    assert host.wait_for("error")["message"] == "`retry` was cancelled" and not spinning.is_running()

    edit(new / "game.py", "; sum(iter(int, 1))", "")
    assert retry(host) == 7 and host.stop["file"] == str(new / "game.py")
    assert host.value("hash(tuple(rolls))") == rolls
    host.go("tick 20")
    assert_exact(host, new)


def test_from_the_past_of_a_game_that_joined_by_itself(start_host, tmp_path):
    host = start_host()
    old = host.start_game(game := write_game(tmp_path, HEAD + DICE), env={"LEVEL": "3"})
    host.wait_for("joined")
    host.walk("continue", "goto 12")
    edit(game, "assert number != 20", "assert number != 30")
    assert retry(host) == 12 and old.wait(PATIENCE) and host.value("os.environ['LEVEL']") == "'3'"
    host.walk("continue", "goto 5")
    assert host.stop["past"] and retry(host) == 5


@pytest.mark.posix("a pty")
def test_in_an_editor_and_in_the_terminal(tmp_path):
    game = write_game(tmp_path, HEAD + DICE)
    editor = Editor(tmp_path)
    try:
        editor.launch({"program": str(game), "cwd": str(tmp_path)}, filters=["uncaught"])
        editor.landing()
        edit(game, "!= 20", "!= 5")
        with pytest.raises(Refused, match="at tick 5 of 9"):
            editor.evaluate("/retry 9", "repl")
        edit(game, "!= 5", "!= 30")
        editor.evaluate("/retry 9", "repl")
        editor.landing()
        assert editor.value("len(rolls)") == "9" and not editor.bodies("terminated")
    finally:
        editor.close()
    with Terminal(["run", "--port", "0", "game.py"], tmp_path, size=(140, 40)) as terminal:
        terminal.wait_for("STOPPED")
        terminal.command("retry 25")
        terminal.wait_for("game.py · tick · tick 25")


MIXER = """
import pygame, wave
with wave.open("tune.wav", "wb") as tune:
    tune.setparams((1, 2, 22050, 0, "NONE", ""))
    tune.writeframes(b"\\1\\x40" * 22050 * 5)
os.environ["SDL_DISKAUDIOFILE"] = f"{os.getpid()}.raw"
pygame.init()
screen, clock = pygame.display.set_mode((99, 99)), pygame.time.Clock()
pygame.mixer.music.load("tune.wav"); pygame.mixer.music.play(-1); pygame.mixer.music.play = None
hum, ended, beep = (pygame.mixer.Sound("tune.wav") for _ in range(3))
hum.play(-1); ended.play(-1); ended.stop(); beep.play()
pygame.time.set_timer(pygame.event.Event(pygame.USEREVENT, thing=clock), 20)
rings, posts, times = 0, [], []
for number in range(10**9):
    for event in pygame.event.get((pygame.USEREVENT, pygame.USEREVENT + 1)):
        rings += event.thing is clock
        posts += [] if event.thing is clock else [event.thing]
    pygame.event.post(pygame.event.Event(pygame.USEREVENT + 1, thing=number))
    times.append((clock.tick(50), pygame.time.get_ticks()))
    assert number != 10
    if number == 1:
        was_shot = os.path.exists("shot.png"); pygame.image.save(screen, "shot.png")
    pygame.display.flip()
"""


def test_pygames_sound_timers_and_clocks_go_on(start_host, tmp_path):
    game = write_game(tmp_path, HEAD + MIXER)
    host = start_host("run", "game.py", env={"SDL_AUDIODRIVER": "disk"} | CHECKED)
    host.go()
    [heard], times = tmp_path.glob("*.raw"), host.value("hash(tuple(times[:9]))")
    edit(game, "number != 10", "number != 8 or not sum(range(5_000_000))")
    assert "at tick 8 of 9" in retry(host, 9)
    assert [any(it.read_bytes()) for it in tmp_path.glob("*.raw") if it != heard] == [False]

    edit(game, "assert number != 8 or not sum(range(5_000_000))", "pass")
    assert retry(host, 9) == 9 and host.value("hash(tuple(times))") == times and not host.all("diverged")
    assert host.value("was_shot, clock.get_time() == times[8][0]") == "(False, True)"
    assert host.value("repr(clock) == f'<Clock(fps={clock.get_fps():.2f})>'") == "True"
    host.do(f"break game.py:20 if number > 9 and rings > {host.value('rings')} + 3")
    playing = "{pygame.mixer.music.get_busy()} {[it.get_num_channels() for it in (hum, ended, beep)]}"
    host.do(f"break game.py:20 log {playing}")
    assert host.go() == "game.py:20" and host.logs()[0] == "True [1, 0, 0]"
    assert host.value("posts == list(range(number)), times[9][1] > times[8][1]") == "(True, True)"
    assert_exact(host, tmp_path)


@pytest.mark.posix("signals")
def test_an_alarm_goes_on_and_what_is_not_fed_is_told(start_host, tmp_path):
    text = """
import signal
rung = []
signal.signal(signal.SIGPROF, lambda *_: rung.append(1))
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF])
signal.alarm(5000), signal.setitimer(signal.ITIMER_PROF, 0.001)
while not signal.sigpending():
    sum(range(99_999))
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
import ctypes, pygame
from pygame._sdl2 import controller
pygame.display.init(), pygame.joystick.init(), controller.init()
sdl = ctypes.CDLL(pygame.joystick.__file__)
sdl.SDL_JoystickAttachVirtual(1, 6, 15, 1)
pad = controller.Controller(0)
pygame.time.set_timer(100, 90_000), pygame.time.set_timer(101, 90_000)
while True:
    left = [signal.getitimer(it)[0] for it in (signal.ITIMER_REAL, signal.ITIMER_PROF)]
    tick()
"""
    game = write_game(tmp_path, HEAD + text)
    host = start_host("run", "game.py", env={"SDL_VIDEODRIVER": "dummy"})
    host.go("tick")
    edit(game, "101, 90_000", "101, 80_000")
    assert retry(host, 1) == 1
    host.go("tick")
    assert host.value("4000 < left[0] <= 5000, left[1], rung") == "(True, 0.0, [1])"
    told = str(host.all("notice"))
    assert "had a gamepad" in told and "event 101 is new or changed" in told and "event 100" not in told


def hold_a_key_and_retry(host, screen, folder):
    """The game has `x`, which grows while a key is `held`, and the `steps` of its clock."""
    host.send("continue &")
    host.wait_for_output("ready")
    screen.window()
    screen.do("keydown", "a")
    host.wait_for("stopped")
    assert host.stop["uncaught"], host.stop
    screen.do("keyup", "a")
    crash, seen = host.stop["tick"], host.value("x, sum(steps[:-1])")
    edit(folder / "game.py", "assert x < 5", "pass")
    assert retry(host, crash) == crash and not host.all("diverged")
    assert host.value("x + 1, sum(steps)") == seen and host.value("held") == "True"
    host.set("frame", "if not held")
    assert host.go() == "frame" and int(host.value("x")) < 8
    assert host.value("min(steps) >= 0") == "True"
    host.do("delete all")
    host.set("frame", "if x > 12")
    host.send("continue &")
    host.value("0")  # at a tick's end, so the stop is over, which would drop the key
    screen.window()
    screen.do("keydown", "a")
    assert host.landing() == "frame"
    screen.do("keyup", "a")
    assert_exact(host, folder)


@pytest.mark.parametrize("engine", ["pygame", "pyglet", "panda3d"])
def test_the_player_takes_over_the_window(start_host, tmp_path, screen, engine):
    need_module(engine)
    script = shutil.copy(GAMES / f"replay/retry_{engine}.py", tmp_path / "game.py")
    host = start_host("run", "game.py", env=screen.env)
    host.script = script
    hold_a_key_and_retry(host, screen, tmp_path)


def test_what_is_logged_on_the_way_shows_once(start_host):
    host = start_host("run", GAMES / "replay/dice.py", "exit")
    host.go("tick 3")
    assert retry(host, 2) == 2
    assert host.logs() == [f"entry {frame}" for frame in (0, 1, 2, 0, 1)] and not host.output("stderr")


def test_a_retry_closes_its_own_files(start_host, tmp_path):
    write_game(tmp_path, HEAD + "for _ in range(100):\n    tick()\n")
    host = start_host("run", "game.py", env={"PYTHONWARNINGS": "always::ResourceWarning"})
    host.go("tick 2")
    assert retry(host, 2) == 2
    game = psutil.Process(int(host.value("os.getpid()")))
    eventually(lambda: PROGRESS_FILE_NAME not in str(game.open_files()), "its reports have ended")
    assert host.go() == "exit"
    assert "ResourceWarning" not in str(host.events)
