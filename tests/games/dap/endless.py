import threading
import time

from hitstop.game_agent import log, tick


def work():
    while True:
        is_working.set()
        time.sleep(0.001)  # @work


frames, is_working = 0, threading.Event()
threading.Thread(target=work, name="loader", daemon=True).start()
is_working.wait()
log("world").warn("ready")  # @log
print("running", flush=True)
while frames >= 0:
    frames += 1  # @frame
    time.sleep(0.001)
    tick()
print("over")  # @over
