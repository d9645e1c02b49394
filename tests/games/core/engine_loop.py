"""An engine's loop calls the game back, and never returns to it."""

import sched

from hitstop.game_agent import tick

loop = sched.scheduler()


def on_update():
    loop.enter(0, 0, tick)  # @update
    loop.enter(0, 1, on_update)


on_update()
loop.run()
