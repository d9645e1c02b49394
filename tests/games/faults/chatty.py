"""Counts aloud until a file named `stop` appears."""

import os
import time


def update(turn):
    print(turn, flush=True)  # @update


turn = 0
while not os.path.exists("stop"):
    update(turn := turn + 1)
    time.sleep(0.02)
open("finished", "w").close()
