"""A script that outlives its host by a moment, to end the replay's process and remove its folder.

Each line on its input is the id of that process, or 0. The input ends with the host, even one that is killed.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress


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
        time.sleep(0.2)  # for it to let go of its files
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
