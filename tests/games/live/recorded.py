"""Everything that it shows tells which frame it came from."""

import os
import sys
import time

from hitstop.game_agent import hud, log, minimap, tick


class Player:
    rect = 0, 0, 10, 10


ending, ends_at = sys.argv[1], int(sys.argv[2])
player, frame, frames = Player(), -1, log("frames")
minimap()
while True:
    frame += 1
    player.rect = frame, 0, 10, 10
    hud("row", f"row {frame}.")
    frames.info("entry %d.", frame)
    time.sleep(0.3 if frame == 7 else 0.001)  # @work
    if frame == ends_at > 0:
        os._exit(3) if ending == "vanish" else 1 / 0
    tick()
