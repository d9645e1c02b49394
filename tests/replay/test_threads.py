"""Threads that hand over in every usual way, switched as often as Python can."""

import sys
from contextlib import closing
from itertools import pairwise

from hitstop.recording.reader import open_recording
from support.replay import assert_replays, record, replay, start_recording, write_game
from support.screen import eventually

BUSY = """
import queue, sys, threading, time
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from hitstop.game_agent import tick
sys.setswitchinterval(1e-5)

order, lock, room, barrier = [], threading.Lock(), threading.Semaphore(2), threading.Barrier(3)
inbox, ready = queue.SimpleQueue(), threading.Condition()
def work(number):
    sum(range(number * 50 % 3000))
    with room, lock:
        order.append((number, threading.current_thread().name))
    return number
def feed(name):
    barrier.wait()
    for number in range(30):
        inbox.put((name, number))
        with ready:
            ready.notify()

with ThreadPoolExecutor(4) as pool:
    futures = [pool.submit(work, number) for number in range(120)]
    print(len(wait(futures, timeout=0.001).done))
    for future in as_completed(futures):
        print(future.result())
        tick()
print(order)
for name in "ab":
    threading.Thread(target=feed, args=[name]).start()
threading.Thread(target=threading.Event().wait, daemon=True).start()
threading.Timer(0.05, work, [0]).start()
barrier.wait()
for _ in range(60):
    with ready:
        ready.wait_for(lambda: not inbox.empty(), 0.0002)
    item = inbox.get()
    with lock:
        order.append(item)
    tick()
"""


def test_contended_handovers_replay(tmp_path):
    game = write_game(tmp_path, BUSY)
    assert_replays(tmp_path, record(tmp_path, game), {"PYTHONMALLOC": "malloc"})


def test_a_plain_flag_is_seen_at_its_tick_and_a_spin_on_one_ends(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, threading, time
        from hitstop.game_agent import tick
        libc = ctypes.CDLL(None)
        def stand_by():  # as when it gets no processor: the parent of a `vfork` neither sleeps nor works
            stack = ctypes.create_string_buffer(1 << 16)
            libc.clone(libc.usleep, ctypes.byref(stack, 1 << 15), 0x4100, 1_200_000)
        class Loader:
            level = is_done = None
            def load(self):
                has_begun.set()
                while turn < 3 and libc.getenv(b"IS_SLOW"):  # a replay could be done at once
                    pass
                self.level = "loaded"
        def finish():
            time.sleep(0.001)
            loader.is_done = True
            while not is_seen: pass
        loader, has_begun, is_seen, turn = Loader(), threading.Event(), False, 0
        (thread := threading.Thread(target=loader.load)).start()
        has_begun.wait()
        while not loader.level:
            print("loading")
            tick()
            turn += 1
            if turn == 2 and libc.getenv(b"IS_HELD_UP"):
                stand_by()
            thread.join(0.005 if turn < 3 else None)
        threading.Thread(target=finish).start()
        while not loader.is_done: pass
        is_seen = True
        print("done", time.time())
        """,
    )
    printed = record(tmp_path, game, env={"IS_SLOW": "1"})
    assert printed.count("loading") == 3
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\nallow-native = ["clone"]')
    assert_replays(tmp_path, printed, {"IS_HELD_UP": "1"} if sys.platform == "linux" else {})


def test_a_killed_game_replays_as_far_as_it_was_written(tmp_path):
    game = write_game(
        tmp_path,
        """
        import os, threading, time
        from hitstop.game_agent import tick
        def hum():
            while True: time.sleep(0.001)
        threading.Thread(target=hum).start()
        began = time.monotonic()
        for number in range(10**9):
            time.sleep(0.01)
            tick()
            print(number + 1, time.monotonic() - began, flush=True)
        """,
    )
    written = set()  # each count of ticks that the file has had

    def has_grown_soon():
        with closing(open_recording(tmp_path / "run.hitstop")) as recording:
            written.add(recording.ticks)
        return any(after - before < 90 for before, after in pairwise(sorted(written - {0})))

    with start_recording(tmp_path, game) as live:
        try:
            lines = [live.stdout.readline()]
            eventually(has_grown_soon, "two writes are under a second of the game's time apart")
        finally:
            live.kill()
        lines += live.stdout.readlines()
    played = replay(tmp_path)
    again = played.stdout.splitlines(keepends=True)
    assert played.is_exact and played.tick >= max(written)
    assert again[: len(lines)] == lines[: len(again)]
    assert played.tick - 1 <= len(again) <= len(lines) + 1  # the kill may come between a reading and its line


def test_a_thread_that_a_worker_starts_may_read_before_the_worker_does(tmp_path):
    text = """
        import _thread, threading, time
        def child():
            seen.append(time.time())
        def worker():
            _thread.start_new_thread(child, ())
            while not seen:
                pass
        seen = []
        (thread := threading.Thread(target=worker)).start()
        thread.join()
        print(seen)
        """
    assert_replays(tmp_path, record(tmp_path, write_game(tmp_path, text)))
