"""A script that outlives its host by a moment, to end the replay's process and remove its folder.

Each line on its input is the id of that process, or 0. The input ends with the host, even one that is killed.
A host that waits for this script's end gives an empty line last.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

_NAP_SECONDS = 0.2
_MOST_SECONDS = 24 * 3600


def main(folder: str) -> None:
    pid, is_awaited = 0, False
    for line in sys.stdin:
        if not (is_awaited := line.isspace()):
            pid = int(line)
    if pid:
        with suppress(OSError):
            if sys.platform == "win32":
                os.kill(pid, signal.SIGTERM)
            else:
                os.killpg(pid, signal.SIGKILL)
        time.sleep(_NAP_SECONDS)  # for it to let go of its files
    shutil.rmtree(folder, ignore_errors=True)
    # Windows removes no open file, and a retried game that runs on has one there.
    for _ in range(_MOST_SECONDS if sys.platform == "win32" and not is_awaited else 0):
        if not os.path.exists(folder):
            break
        time.sleep(1)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
