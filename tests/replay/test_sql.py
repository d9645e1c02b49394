"""SQLite behaves in a recorded game as in a plain one, and what it reads from outside comes back."""

import subprocess
import sys

from support.host import PATIENCE
from support.replay import assert_replays, feed, record, replay, start_recording, write_game

RULES = """
    import sqlite3, time
    db = sqlite3.connect(":memory:")
    db.create_function("nap", 0, lambda: time.sleep(0.005) or 0)
    def ask(*statements):
        try:
            print([db.execute(each).fetchall() for each in statements])
        except sqlite3.Error as error:
            print(repr(error))
    ask("select julianday('now') + nap() = julianday('now'), strftime('%f') || nap() = strftime('%f') || 0")
    ask("create table dated (day check (day < date('now')))", "insert into dated values (1)")
    ask("select name, builtin from pragma_function_list where name in ('random', 'date') order by 1")
    ask("pragma trusted" + "_schema=off", "pragma trusted" + "_schema")
    ask("create table runs (luck default (random()), day default current_timestamp)")
    ask("create view naps as select nap()", "select * from naps")
    ask("insert into runs default values", "select count(luck), count(day) from runs")
    print("--", db.execute("select *, julianday('now'), hex(randomblob(8)) from runs").fetchall())
"""


def test_sqlite_keeps_its_rules_and_still_replays(tmp_path):
    game = write_game(tmp_path, RULES)
    plain = subprocess.run([sys.executable, game], capture_output=True, text=True, timeout=PATIENCE).stdout
    first, second = record(tmp_path, game), record(tmp_path, game)
    assert plain.startswith("[[(1, 1)]]") and "unsafe use of nap()" in plain and "non-deterministic" in plain
    assert second.partition("--")[0] == plain.partition("--")[0]
    assert first.split()[-1] != second.split()[-1]
    assert_replays(tmp_path, second)
    assert feed(tmp_path).is_exact


def test_threads_that_share_a_connection_never_wait_for_the_debugger(tmp_path):
    game = """
        import sqlite3, sys, threading
        db = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
        print(db.execute("select julianday('now')").fetchone())
        def work():
            for number in range(1500):
                db.execute("select ?, date('now'), abs(1)", [number]).fetchall()
        threads = [threading.Thread(target=work) for _ in range(3)]
        for each in threads:
            each.start()
        for each in threads:
            each.join()
        print("done")
    """
    with start_recording(tmp_path, write_game(tmp_path, game)) as process:
        try:
            printed, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert printed.endswith("done\n") and "'now' cannot be recorded" in errors
    played = replay(tmp_path)
    assert not played.is_exact and "'now' cannot be recorded" in played.message
    assert played.stdout == printed.removesuffix("done\n")


def test_random_is_recorded_or_ends_the_recording_where_sqlites_functions_are_hidden(tmp_path):
    game = """
        import _sqlite3, sqlite3
        _sqlite3.__file__ = "/nowhere"
        db = sqlite3.connect(":memory:")
        print(db.execute("select julianday('now')").fetchone(), flush=True)
        print(db.execute("select random()").fetchone())
    """
    with start_recording(tmp_path, write_game(tmp_path, game)) as process:
        printed, errors = process.communicate(timeout=PATIENCE)
    kept = 1 if "hides the seed of SQL's random()" in errors else 2
    lines = printed.splitlines(keepends=True)
    assert len(lines) == 2
    assert_replays(tmp_path, "".join(lines[:kept]))
