"""A game that cannot be forked makes the past slow, and the user is told why."""

import pytest

from support.replay import write_game

pytestmark = pytest.mark.linux("only Linux forks")


def test_a_slow_move_names_what_stands_in_the_way_of_a_checkpoint(start_host, tmp_path):
    script = """
        import ctypes, sqlite3, threading
        from hitstop.game_agent import engine_kit, tick
        def work(microseconds):
            clock = ctypes.CDLL(None).clock  # of the processor, and unseen by the recording
            end = clock() + microseconds
            while clock() < end and engine_kit.gate.is_replay:
                pass
        scores = sqlite3.connect("scores.db")
        scores.execute("create table scores (points)")
        work(400_000), tick()  # far more than a fork costs, so that one is tried
        work(550_000), tick()
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        work(100_000), tick()
        work(0), tick()
        work(0), tick()
    """
    game = start_host("run", write_game(tmp_path, script))
    game.go("tick 4")
    for tick, obstacle in ((2, "an SQLite file open"), (4, "a second thread")):
        game.go(f"goto {tick}"), game.go("present")
        game.seen("notice", lambda it, obstacle=obstacle: f"while the game has {obstacle}" in it["message"])
    assert sum("going back is slow" in it["message"] for it in game.all("notice")) == 2
