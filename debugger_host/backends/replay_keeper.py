"""A script that outlives its host by a moment, to end the replay's process and remove its folder.

Each line on its input is the id of that process, or 0. The input ends with the host, even one that is killed.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

_NAP_SECONDS, _TRIES = 0.2, 100


def main(folder: str) -> None:
    pid = 0
    for line in sys.stdin:
        pid = int(line)
    if pid:
        with suppress(OSError):
            if sys.platform == "win32":
                os.kill(pid, signal.SIGTERM)
            else:
                os.killpg(pid, signal.SIGKILL)
        time.sleep(_NAP_SECONDS)  # for it to let go of its files
    for _ in range(_TRIES):
        shutil.rmtree(folder, ignore_errors=True)
        if not (pid and os.path.exists(folder)):
            break
        time.sleep(_NAP_SECONDS)


if __name__ == "__main__":
    main(sys.argv[1])
