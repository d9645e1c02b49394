import threading
import time

from hitstop.game_agent import log, tick


def work():
    while True:
        time.sleep(0.001)  # @work


frames = 0
threading.Thread(target=work, name="loader", daemon=True).start()
log("world").warn("ready")  # @log
print("running", flush=True)
while frames >= 0:
    frames += 1  # @frame
    time.sleep(0.001)
    tick()
