"""Says which of the interpreter's hooks differ from those of a plain run."""

import _thread
import os
import sys
import threading
import time


def update():
    return 1  # @update


def hooks():
    tools = [sys.monitoring.get_tool(number) for number in range(6)] if hasattr(sys, "monitoring") else []
    own = [sys.breakpointhook, sys.exit, sys.excepthook, sys.unraisablehook, os._exit]
    own += [_thread.start_new_thread]
    own += [threading.excepthook, threading.gettrace(), sys.gettrace(), sys.getprofile(), sys.stdout.write]
    return [*own, tools, update.__code__.co_code, sys.getrecursionlimit(), len(sys._current_frames())]


before = hooks()
__import__("hitstop.game_agent").game_agent.attach()
update()
deadline = time.monotonic() + 20  # its threads take a moment to end
while hooks() != before and time.monotonic() < deadline:
    time.sleep(0.01)
print([now for now, then in zip(hooks(), before, strict=True) if now != then])
