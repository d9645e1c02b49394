"""Each of several threads logs a burst, and the game ends at once, in the way that it is told."""
import atexit
import sys
import threading

from hitstop.game_agent import log

atexit.register(log("end").info, "last words")


def burst(name):
    levels = (log(name).debug, log(name).info, log(name).error)
    for number in range(10_000):
        levels[number % 3]("%d", number)


threads = [threading.Thread(target=burst, args=(name,)) for name in "ab"]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
if "raise" in sys.argv:
    raise ValueError("the end")
