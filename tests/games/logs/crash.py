import ctypes
import sys

if sys.platform != "win32":
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
if "log" in sys.argv:
    from hitstop.game_agent import log

    log("loader")


def load_level():
    ctypes.memset(0, 0, 1)  # @crash


load_level()
