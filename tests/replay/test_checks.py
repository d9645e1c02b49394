"""A source that is not recorded is caught, and what is allowed to differ is not."""

import pytest

from support.replay import assert_replays, record, replay, write_game

# One byte tells which variable differs, so one digest in 256 names none. These make the digests repeat.
SAME_HASHES = {"PYTHONHASHSEED": "1"}
UNRECORDED = """
import ctypes, random, pygame
from hitstop.game_agent.features.replay.checking import checks
# A busy machine would make the first checks dear, and so leave some of these ticks without one.
checks._processor_time = checks._processor_time and float
random.seed(1)
libc = ctypes.CDLL(None)
screen = pygame.display.set_mode((64, 48))
class Enemy:
    def __init__(self): self.position = pygame.Vector2()
class Level:
    enemies = [Enemy() for _ in range(3)]
def main():
    score = 0
    for number in range(20):
        if number == 7:
            if libc.getenv(b"LOCAL"): score += 1
            if libc.getenv(b"FIELD"): Level.enemies[2].position.x = 0.5
            if libc.getenv(b"CHANCE"): random.random()
            if libc.getenv(b"PIXEL"): screen.set_at((3, 3), "red")
        pygame.display.flip()
main()
"""


def test_an_unrecorded_source_is_caught_at_its_tick(tmp_path):
    record(tmp_path, write_game(tmp_path, UNRECORDED), env=SAME_HASHES | {"HITSTOP_CHECKS": ""})
    names = {"LOCAL": "`score` in main()", "FIELD": "`Level`", "CHANCE": "`random`", "PIXEL": "the picture"}
    for change, named in names.items():
        played = replay(tmp_path, env={change: "1"})
        assert (played.is_exact, played.tick) == (False, 8) and named in played.message, played


HIDDEN = """
import array, ctypes, numpy
from hitstop.game_agent import tick
def make_keeper():
    kept = 0
    def keep(value):
        nonlocal kept
        kept = value
    return keep
def make_listener():
    while True:
        heard = yield
class Score(int):
    pass
closure, generator, long = make_keeper(), make_listener(), [0] * 3000
next(generator)
getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
def read(place):
    return int(place.encode() in (getenv(b"OTHER_WAY") or b""))
closure(read("closure")), generator.send(read("generator")), print(read("printed"))
long[2777] = read("long")
grid, score, raw = numpy.full((3, 3), read("grid")), Score(read("score")), array.array("b", [read("raw")])
cells, text = {(0, read("cells"))}, "x" * 300 + str(read("text"))
for _ in range(3):
    tick()
"""


@pytest.mark.wine_lacks("numpy aborts on import")
def test_an_unrecorded_value_is_caught_wherever_it_goes(tmp_path):
    printed = record(tmp_path, write_game(tmp_path, HIDDEN), env=SAME_HASHES)
    assert_replays(tmp_path, printed)
    for places in ("closure generator printed", "grid score raw", "cells text", "long"):  # it names three
        played = replay(tmp_path, env={"OTHER_WAY": places})
        named = played.message.partition(" differ")[0]
        assert not played.is_exact and all(place in named for place in places.split()), played


@pytest.mark.wine_lacks("numpy aborts on import")
def test_a_check_runs_none_of_the_games_code_and_ignores_addresses(tmp_path):
    game = write_game(
        tmp_path,
        """
        import functools, numpy, threading
        from hitstop.game_agent import tick
        class Noisy(list):
            def __init__(self): self.label, self.huge = object.__repr__(self), 10**5000
            def __getattribute__(self, name): print("read", name)
            def __iter__(self): print("iterated")
            def __len__(self): print("measured")
            @functools.cached_property
            def lazy(self): print("filled")
        class Worker(threading.Thread):
            pass
        NAN, NOTHING, noisy, worker, ring = float("nan"), None, Noisy(), Worker(), []
        ring.append(ring)
        worker.start()
        worker.join()
        MAIN, idents = threading.get_ident(), {"worker": worker.ident}
        print(worker, MAIN, object())
        unfilled = numpy.empty(9, int)
        for _ in range(3):
            tick()
        """,
    )
    assert record(tmp_path, game).count("\n") == 1
    played = replay(tmp_path)
    assert played.is_exact and played.stdout.count("\n") == 1 and not played.stderr, played


OUTPUTS = """
import ctypes, gzip, json, logging, os, pathlib, pickle, sys, threading, traceback, warnings
from hitstop.game_agent import tick
getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
def read(place):
    return 9 + (getenv(b"OTHER_WAY") == place.encode())
def main():
    diary = open("diary", "a", buffering=1)
    print(read("printed"), file=sys.stderr)
    with open("moved", "w") as file:
        json.dump({"score": read("moved")}, file)
    os.replace("moved", "save")
    pathlib.Path("text").write_text("x" * read("text"))
    with gzip.open("packed", "wb") as file:
        pickle.dump(read("packed"), file)
    for _ in range(3):
        print(read("diary"), file=diary)
        tick()
    worker = threading.Thread(target=lambda: pathlib.Path("worker").write_text(str(read("worker"))))
    worker.start(), worker.join(), tick()
main()
"""


def test_an_unrecorded_value_is_caught_in_a_file_and_on_standard_error(tmp_path):
    assert_replays(tmp_path, record(tmp_path, write_game(tmp_path, OUTPUTS), env=SAME_HASHES))
    for place in ("printed", "moved", "text", "packed", "diary", "worker"):
        played = replay(tmp_path, env={"OTHER_WAY": place})
        assert not played.is_exact and f"{place} differs" in played.message, played


REMARKS = """
import ctypes, gc, logging, os, subprocess, sys, threading, traceback, warnings
from hitstop.game_agent import tick
pid = ctypes.CDLL(None).getpid  # it differs in a replay, as what libraries say of the process may
class Own(logging.Handler):
    def emit(self, record):
        print(self.format(record), file=sys.stderr)
class Broken:
    def __del__(self):
        raise ValueError(pid())
def save(name, text):
    with open(name, "w") as file:
        file.write(text)
def main():
    files = logging.FileHandler("a"), logging.StreamHandler(open("b", "w"))
    logging.basicConfig(handlers=[Own(), logging.StreamHandler(), *files])
    logging.error("%s", pid()), warnings.warn(str(pid())), Broken()
    print(object(), threading.get_ident(), f"/lib/{pid()}/file", file=sys.stderr)
    save("address", repr(object())), save("ident", str(threading.get_ident()))
    try:
        subprocess.run(["./no such program"])
    except OSError:
        traceback.print_exc()
        sys.excepthook(*sys.exc_info())
        print(traceback.format_exc(), file=sys.stderr), save("crash", traceback.format_exc())
    ring = [open("collected", "w")]
    ring.append(ring), ring[0].write("late")
    del ring
    gc.collect()
    with open("shared", "w", buffering=1) as shared:
        workers = [threading.Thread(target=shared.write, args=[f"{each}\\n"]) for each in range(4)]
        [each.start() for each in workers], [each.join() for each in workers]
    tick()
main()
"""


def test_remarks_on_the_process_are_no_departure(tmp_path):
    assert_replays(tmp_path, record(tmp_path, write_game(tmp_path, REMARKS)))
    assert (tmp_path / "crash").read_text().startswith("Traceback")


ARRAYS = """
import ctypes, queue, types, numpy as arrays
from numpy import *
from hitstop.game_agent import tick
tile = types.SimpleNamespace(empty=True)
print(queue.Queue().empty(), tile.empty)
grid = full(3, ctypes.CDLL(None).getenv(b"OTHER_WAY") != 0)
tick()
"""


@pytest.mark.wine_lacks("numpy aborts on import")
def test_arrays_count_unless_the_game_uses_numpys_own_empty(tmp_path):
    record(tmp_path, write_game(tmp_path, ARRAYS), env=SAME_HASHES)
    assert "`grid` differs" in replay(tmp_path, env={"OTHER_WAY": "1"}).message
    for use in (
        "arrays.empty(3)",
        "empty_like(grid)",
        "import numpy as a; a.empty",
        "from numpy import empty as e",
    ):
        write_game(tmp_path, f"def unused():\n    {use}\n{ARRAYS}")
        assert_replays(tmp_path, record(tmp_path, "game.py"), env={"OTHER_WAY": "1"})
