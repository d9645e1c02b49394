"""A recording as a test: its input goes to today's code by tick."""

import ast

import pytest

from support.host import PATIENCE
from support.replay import assert_replays, feed, read_until, record, start_recording, write_game

HEAD = "import os, queue, random, sys, threading, time\nfrom hitstop.game_agent import check, tick\n"
SLOW = "sum(range(100_000))"


def play(folder, text, **options):
    write_game(folder, HEAD + text)
    return feed(folder, **options)


@pytest.fixture
def crash(tmp_path):
    """Five ticks of two readings, and a crash in the sixth. Gives what it has printed, by tick."""
    text = """
for number in range(9):
    print(time.time(), time.time(), random.random(), os.urandom(4).hex())
    time.sleep(0.001 if number < 5 else -1)
    tick()
"""
    printed = record(tmp_path, write_game(tmp_path, HEAD + text), code=1)
    return [line.split() for line in printed.splitlines()]


def test_a_crash_fails_until_it_is_fixed(tmp_path, crash):
    played = feed(tmp_path)
    assert played[:3] == (False, 5, "ValueError: sleep length must be non-negative, at game.py:6")
    assert [line.split() for line in played.stdout.splitlines()] == crash

    played = play(
        tmp_path,
        """
for number in range(99):
    time.sleep(1000)
    chance = random.random()
    times = [time.time() for _ in range(number % 4)]
    print(chance, *times, *([os.urandom(4).hex() for _ in range(3)] if number in (2, 5) else ()))
    tick()
""",
    )
    assert played[:3] == (True, 6, "")
    first, second, chance, noise = zip(*crash, strict=True)
    assert [line.split() for line in played.stdout.splitlines()] == [
        [chance[0]],
        [chance[1], first[1]],
        [chance[2], first[2], second[2], *noise[:3]],
        [chance[3], first[3], second[3], second[3]],
        [chance[4]],
        [chance[5], first[5], *noise[3:]],
    ]


def test_a_native_crash_is_met_though_its_last_ticks_were_lost(tmp_path):
    text = """
for number in range(999):
    if number == 9:
        os.kill(os.getpid(), 9)
    tick()
"""
    record(tmp_path, write_game(tmp_path, HEAD + text), code=-9)
    assert play(tmp_path, text.replace("os.kill(os.getpid(), 9)", "1 / 0"))[:2] == (False, 9)
    played = play(tmp_path, text.replace("os.kill(os.getpid(), 9)", "pass"))
    assert played.is_exact and "last input may be missing" in played.message


SPINS = "the game hangs: it goes round in a loop that ends no tick"
ENDS = {
    "sys.exit()": (True, 2, ""),
    "sys.exit('no level')": (False, 2, "the game exited with code 1 (no level), at game.py:4"),
    "os._exit(3)": (False, 2, "the game exited with code 3, at game.py:4"),
    "threading.excepthook = id; it = threading.Thread(target=lambda: [][0]); it.start(); it.join()": (
        *(False, 2, "IndexError: list index out of range, at game.py:4, in the thread Thread-1 (<lambda>)"),
    ),
    "\ntry: check(1 > 2)\nexcept Exception: pass": (False, 2, "check failed: 1 > 2 at game.py:5"),
    "\nwhile time.time(): pass": (False, 2, f"{SPINS}, at game.py:5"),
    "\nwhile not os.read(0, 1): pass": (False, 2, f"{SPINS}, at game.py:5"),
    "tick(); tick(); tick()\nwhile time.time(): pass": (False, 5, f"{SPINS}, at game.py:5"),
    "tick(); tick(); tick()\nwhile not os.read(0, 1): pass": (
        *(True, 5, "the game waits for more input than was recorded"),
    ),
    "tick(); tick(); tick(); queue.Queue().get()": (
        True,
        5,
        "the game waits for more input than was recorded",
    ),
    "sys.modules['hitstop.game_agent.features.replay.feeding.stalls'].MOST_SECONDS = 0.2; "
    "queue.Queue().get()": (*(False, 2, "the game hangs: it has ended no tick for 0.2 s, at game.py:4"),),
}


def test_each_way_to_end(tmp_path, crash):
    for code, outcome in ENDS.items():
        assert play(tmp_path, f"tick(); tick()\n{code}\n")[:3] == outcome, code


def test_threads_and_callbacks_keep_their_ticks(tmp_path):
    write_game(
        tmp_path,
        """
        import sys, time
        from hitstop.game_agent import engine_kit as kit
        handlers, numbers = [], iter(range(99))
        def deliver(number):
            for handler in handlers:
                handler(number)
        def plain():
            for number in (next(numbers), next(numbers)):
                kit.gate.call_back("toy", number, deliver, number)
        kit.gate.callbacks["toy"] = deliver
        source = kit.Source("toy.dispatch", kit.Nature.STREAM, spare=lambda *_: None)
        dispatch = kit.gate.through(source, plain)
        """,
        "toy.py",
    )
    text = """
import toy
naps, number, napped = [], 0, queue.SimpleQueue()
def nap():
    while True:
        time.sleep(0.02)
        naps.append(number); napped.put(0)
def on_number(given):
    print(number, given, time.time())
    assert given != 59
toy.handlers.append(on_number)
threading.Thread(target=nap, daemon=True).start()
try:
    while True:
        toy.dispatch()
        time.sleep(0.004)
        number in (10, 20) and napped.get()
        tick()
        number += 1
finally:
    print(naps, file=sys.stderr)
"""
    with start_recording(tmp_path, write_game(tmp_path, HEAD + text)) as game:
        printed, errors = game.communicate()
    played = feed(tmp_path)
    assert played[:3] == (False, 29, "AssertionError, at game.py:12") and played.stdout == printed
    # The thread naps on after the crash, and a nap at a tick's edge may note either number.
    recorded, fed = (ast.literal_eval(each.splitlines()[0]) for each in (errors, played.stderr))
    assert len(recorded) > 1
    for tick in range(26):
        for one, other in ((recorded, fed), (fed, recorded)):
            assert sum(each < tick for each in one) <= sum(each < tick + 2 for each in other) + 1

    fixed = text.replace("assert given != 59", "time.time(), time.time()")
    for calls, ticks in (("toy.dispatch(); toy.dispatch()", 30), ("number % 2 and toy.dispatch()", 31)):
        played = play(tmp_path, fixed.replace("toy.dispatch()", calls))
        assert played[:3] == (True, ticks, "")
        assert [line.split()[:2] for line in played.stdout.splitlines()] == [
            line.split()[:2] for line in printed.splitlines()
        ]


PYGAME = """
import pygame
pygame.init()
screen, clock, thing = pygame.display.set_mode((99, 99)), pygame.time.Clock(), object()
pygame.time.set_timer(pygame.event.Event(pygame.USEREVENT, thing=thing), 30)
def show(event):
    if event.type in (pygame.KEYDOWN, pygame.KEYUP, pygame.USEREVENT, pygame.USEREVENT + 1):
        print(number, event.type, getattr(event, "key", None) or event.thing is thing, flush=True)
    assert getattr(event, "key", 0) != pygame.K_x
for number in range(100_000):
    for event in pygame.event.get(): show(event)
    clock.tick(60)
    pygame.display.flip()
"""


def test_pygames_events_reach_code_that_reads_them_in_another_way(tmp_path, screen):
    with start_recording(tmp_path, write_game(tmp_path, HEAD + PYGAME), env=screen.env) as game:
        try:
            printed = read_until(game, "True")
            screen.window()
            for action, seen in (("keydown", "768 97"), ("keyup", "769 97")):
                screen.do(action, "a")
                printed += read_until(game, seen, "True")
            screen.do("key", "x")
            printed += read_until(game, "768 120")
            game.wait(PATIENCE)
        finally:
            game.kill()
    lines = printed.splitlines()
    last = int(lines[-1].split()[0])
    played = feed(tmp_path)
    assert played[:3] == (False, last, "AssertionError, at game.py:11")
    assert played.stdout.splitlines() == lines

    def read_by(text):
        fixed = PYGAME.replace("assert getattr", "getattr").replace(
            "for event in pygame.event.get(): show(event)", text
        )
        played = play(tmp_path, fixed)
        assert played.is_exact, played
        return played.stdout.splitlines()

    assert read_by("while event := pygame.event.poll(): show(event)")[: len(lines)] == lines
    by_kind = read_by("for kinds in (pygame.USEREVENT, None): [*map(show, pygame.event.get(kinds))]")
    assert sorted(line for line in by_kind if int(line.split()[0]) < last) == sorted(
        line for line in lines if int(line.split()[0]) < last
    )
    waited = read_by("show(pygame.event.wait())")
    assert [line.split()[1:] for line in waited][: len(lines)] == [line.split()[1:] for line in lines]
    down, up = (int(line.split()[0]) for line in lines if line.endswith(" 97"))
    held = read_by("pygame.event.pump(); pygame.key.get_pressed()[pygame.K_a] and print(number)")
    assert held == [str(number) for number in range(down, up)]
    posting = "pygame.event.post(pygame.event.Event(pygame.USEREVENT + 1, thing=thing))"
    posted = read_by(f"{posting}; [*map(show, pygame.event.get(pygame.USEREVENT + 1))]")
    assert [line.split()[::2] for line in posted] == [[str(number), "True"] for number in range(last + 1)]


def test_a_slow_loader_is_waited_for(tmp_path):
    """Its result comes through a pool, and the game crashes in the first tick that has it."""
    text = """
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(1)
pool.submit(int).result()
level = pool.submit(lambda: [time.sleep(0.01), sum(range(2_000_000))])
while not level.done():
    time.sleep(0.005)
    tick()
level.result()[2]
"""
    record(tmp_path, write_game(tmp_path, HEAD + text), code=1)
    assert feed(tmp_path).message == "IndexError: list index out of range, at game.py:11"


def test_a_loader_that_ends_in_the_tick_of_the_crash_is_waited_for(tmp_path):
    text = """
from concurrent.futures import ThreadPoolExecutor
level = ThreadPoolExecutor(1).submit(lambda: [time.sleep(0.1), sum(range(2_000_000))])
tick()
time.sleep(0.5)
while not level.done():
    tick()
level.result()[2]
"""
    record(tmp_path, write_game(tmp_path, HEAD + text), code=1)
    assert feed(tmp_path).message == "IndexError: list index out of range, at game.py:10"


WORKERS = """
from concurrent.futures import ThreadPoolExecutor
def busy(who):
    pass
def load(size):
    time.sleep(0.003 * size); busy("loader")
    return size
def beat():
    while not stop.wait(0.004):
        busy("beat"); news.put("beat")
pool, news, stop, heard = ThreadPoolExecutor(1), queue.Queue(), threading.Event(), []
threading.Thread(target=beat).start()
levels = [pool.submit(load, size) for size in (1, 4, 9)]
for number in range(10**9):
    busy("main")
    try:
        heard.append((number, news.get(timeout=0.001)))
    except queue.Empty:
        pass
    if levels and levels[0].done():
        heard.append((number, levels.pop(0).result()))
    if not levels and len(heard) > 5:
        break
    tick()
stop.set()
print(heard)
"""


def test_threads_take_their_recorded_turns_whichever_is_slow(tmp_path):
    heard = record(tmp_path, write_game(tmp_path, HEAD + WORKERS))
    for slow in ("loader", "main"):
        played = play(tmp_path, WORKERS.replace("    pass\ndef", f"    who == {slow!r} and {SLOW}\ndef"))
        assert (played.is_exact, played.message, played.stdout) == (True, "", heard)

    # The game now waits for what came later.
    played = play(tmp_path, WORKERS.replace('busy("main")', "number or print(levels[2].result(60))"))
    assert played.is_exact and played.stdout.startswith("9\n"), played


def test_a_wait_in_vain_is_met_again_until_it_is_given_more_time(tmp_path):
    text = """
go, done = threading.Event(), threading.Event()
def work():
    go.wait(); done.set()
threading.Thread(target=work).start()
tick()
is_done = done.wait(0.01)
tick(); tick(); go.set(); done.wait(); tick()
assert is_done
"""
    record(tmp_path, write_game(tmp_path, HEAD + text), code=1)
    text = text.replace("tick()\nis_done", "tick(); go.set()\nis_done")
    assert play(tmp_path, text)[:2] == (False, 4)
    played = play(tmp_path, text.replace("wait(0.01)", "wait(30)"))
    assert played[:3] == (True, 4, "from tick 1 its threads did not keep the recorded order")


def test_files_that_the_game_made_later_are_not_there_yet(tmp_path):
    text = """
import glob, pygame
def look():
    print(os.listdir("."), os.path.isdir("maps") and os.listdir("maps"), os.path.exists("shot.png"))
look(); tick()
os.mkdir("maps"); look(); tick()
for name in ("maps/b", "maps/a", "maps/c", "tune.wav", "new"):
    open(name, "w").close(); look(); tick()
os.rename("new", "slot.ogg"); pygame.image.save(pygame.Surface((1, 1)), "shot.png"); look()
"""
    printed = record(tmp_path, write_game(tmp_path, HEAD + text), env={"PYGAME_HIDE_SUPPORT_PROMPT": "1"})
    assert sorted(feed(tmp_path).stdout.splitlines()[-8:]) == sorted(printed.splitlines())
    (tmp_path / "added.png").touch()
    asking = "print(sorted(glob.glob('*.*g') + glob.glob('maps/*')), os.access('tune.wav', 0))"
    played = play(tmp_path, text.replace("def look():", f"def look():\n    return {asking}"))
    assert played.stdout.splitlines()[-8:-5] == ["['added.png'] False"] * 2 + [
        "['added.png', 'maps/b'] False"
    ]


def test_what_the_user_has_read_at_the_prompt_is_no_input_of_the_games(start_host, tmp_path):
    write_game(tmp_path, HEAD + "breakpoint()\nprint(os.urandom(8).hex())\ntick()\n")
    live = start_host("run", "--record", "run.hitstop", "game.py")
    live.go(), live.value("os.urandom(8), os.urandom(8)")
    assert live.go() == "exit"
    assert feed(tmp_path).stdout == live.output()


def test_a_host_adds_no_turn_to_a_loop_of_asyncios(start_host, tmp_path):
    text = """
import asyncio
async def load(number):
    return 1 / await asyncio.to_thread(int, number)
async def main():
    for number in range(3):
        print(await asyncio.gather(asyncio.create_task(load(number)), return_exceptions=True))
        tick()
asyncio.run(main())
"""
    write_game(tmp_path, HEAD + text)
    live = start_host("run", "--record", "run.hitstop", "game.py")
    assert live.go() == "exit"
    assert_replays(tmp_path, live.output())
    assert feed(tmp_path)[:4] == (True, 3, "", live.output())
