"""Logs far more than its queues hold, with no pause in which another thread could take any."""
import sys

from hitstop.game_agent import configure, log

configure(log_folder=False)
flood = log("flood")
flood.info("start")
sys.setswitchinterval(100)
for number in range(5000):
    flood.debug("%d %s", number, "x" * 10_000)
    if number % 1000 == 0:
        flood.error("error %d", number)
sys.setswitchinterval(0.005)
