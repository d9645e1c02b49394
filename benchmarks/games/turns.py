"""The swarm, which plays a few ticks each time it is told to and answers with their CPU time.

usage: turns.py PORT [talk]
"""

import socket
import sys
from time import process_time

from swarm import BIRDS, Bird

from hitstop.game_agent import hud, log, tick

TICKS_A_TURN = 30


port, mode = int(sys.argv[1]), sys.argv[2]
birds = [Bird(number) for number in range(BIRDS)]
flight = log("flight")
with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rw") as line:
    start = process_time()
    for _ in line:
        for step in range(TICKS_A_TURN):
            for bird in birds:
                bird.update(1 / 60)
            if mode == "talk":
                hud("step", step)
                flight.info("step %d", step)
            tick()
        # Since the last answer, so that what the agent sends between turns counts too.
        print(-start + (start := process_time()), file=line, flush=True)
