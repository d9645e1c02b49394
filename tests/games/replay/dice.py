"""Ten ticks of chance, and then the ending that the first argument names."""

import os
import random
import sys
import time

from hitstop.game_agent import check, log, tick


class Player:
    hp = 100


def update(frame):
    rolls.append(random.random() + time.time() % 1)  # @roll
    player.hp -= 1  # @hurt
    print(f"frame {frame}")
    log("dice").info(f"entry {frame}")


ending, player, rolls = sys.argv[1], Player(), []  # @first
order = list({f"word {number}" for number in range(20)})
for frame in range(10):  # @loop
    update(frame)
    check(ending != "check" or frame != 4)  # @check
    tick()
if ending == "raise":
    raise ValueError(rolls[-1])  # @raise
if ending == "abort":
    breakpoint()
    os.abort()
while ending == "spin":
    pass  # @spin
print("the end")  # @last
