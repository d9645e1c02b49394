"""The agent gives the same answers when a busy machine holds the game up."""

import subprocess
import sys
import threading
import time

import pytest

from hitstop.game_agent.runtime.standstill import wait_fairly
from hitstop.game_agent.world.clocks import GameClock, PausableClock
from hitstop.game_agent.world.waits import Waits
from support.host import PATIENCE

LATE_REPR = """
import ctypes, time
from hitstop.game_agent.inspection.previews import Previewer
class Late:
    def __repr__(self):
        time.sleep(0.1)  # the watchdog starts
        ctypes.PyDLL(None).usleep(3_100_000)  # it keeps the GIL, so no thread has a turn
        time.sleep(0.1)  # the watchdog looks
        return "late"
class Next:
    def __repr__(self): return "next"
print(Previewer(1.0).text([Late(), Next()])[0])
"""
SLOW_TO_RESUME = """
import time
from hitstop.game_agent import Engine, add_engine, tick
class SlowToResume(Engine):
    module = "sys"
    def install(self, module, services): pass
    def release(self): time.sleep(0.05)
add_engine(SlowToResume())
tick()
place = "at the stop"
breakpoint(); place = "past it"
while True:
    time.sleep(0.01)
    tick()
"""

LATE_THREAD = """
import functools, os, time
from hitstop.game_agent import log, starting
from hitstop.game_agent.runtime.threads import spawn

class Farewell:
    def __del__(self, write=os.write): write(1, b"bye")

def hold(agent): time.sleep(999)
spawn(functools.partial(type(hold)(hold.__code__, {"time": time}), starting._current))
farewell, save = Farewell(), open("save", "w")
save.write("unflushed")
log("game").info("saved")
breakpoint()
"""


@pytest.mark.first
@pytest.mark.posix("it needs POSIX")
def test_one_delay_ends_no_repr_and_hides_no_other():
    assert subprocess.check_output([sys.executable, "-c", LATE_REPR], text=True) == "[late, next]\n"


def test_one_delay_does_not_use_up_a_wait_for_another_thread():
    class Stalling(threading.Event):
        def wait(self, seconds):
            if not (was_set := self.is_set()):
                time.sleep(0.4)
                self.set()  # the other thread has its turn only after the stall
            return was_set

    assert wait_fairly(Stalling(), 0.3) and not wait_fairly(threading.Event(), 0.1)


def test_the_games_globals_are_finalized_though_a_thread_of_ours_is_late_to_end(start_host, tmp_path):
    (tmp_path / "game.py").write_text(LATE_THREAD)
    game = start_host("run", "game.py")
    assert game.walk("continue", "continue")[1] == "exit"
    assert (game.output(), (tmp_path / "save").read_text()) == ("bye", "unflushed")


def test_a_request_that_follows_continue_waits_for_the_ticks_end(start_host, tmp_path):
    (tmp_path / "game.py").write_text(SLOW_TO_RESUME)
    game = start_host("run", "game.py")
    game.go()
    game.send("continue &")
    assert game.value("place") == "'past it'"


def test_a_delay_as_a_stop_ends_cuts_no_wait_short_by_the_games_clock(monkeypatch):
    waits = Waits(clock := GameClock())
    games, thaw = clock.dial(time.perf_counter), PausableClock.thaw
    monkeypatch.setattr(PausableClock, "thaw", lambda dial: thaw(dial) or time.sleep(0.03))
    clock.hold(True)
    clock.release()
    assert waits.now() <= games.read()


STARTS_THREADS = """
import _thread, gc
from hitstop.game_agent.runtime.threads import game_frames
def wait(is_waiting):
    is_waiting.release()
    never.acquire()
def start_a_thread(phase, details):
    _thread.start_new_thread(int, ())
never, is_waiting = _thread.allocate_lock(), _thread.allocate_lock()
never.acquire(), is_waiting.acquire()
for _ in range(8):
    _thread.start_new_thread(wait, (is_waiting,))
    is_waiting.acquire()
gc.callbacks.append(start_a_thread)
gc.set_threshold(1)
frames = game_frames()
gc.callbacks.clear()
print(len(frames) > 8, gc.get_threshold()[0])
"""


def test_a_collection_that_lets_a_thread_start_does_not_hang_the_list_of_frames():
    said = subprocess.check_output([sys.executable, "-c", STARTS_THREADS], text=True, timeout=PATIENCE)
    assert said == "True 1\n"
