import ctypes
import sys

if sys.platform == "win32":
    ctypes.windll.kernel32.SetErrorMode(2)  # no dialog
else:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
if "log" in sys.argv:
    from hitstop.game_agent import log

    log("loader")


def load_level():
    ctypes.cast(1, ctypes.py_object).value  # @crash


load_level()
