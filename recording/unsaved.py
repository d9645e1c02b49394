"""An unsaved recording is a temporary file. Its game and its host hold it; one that nobody holds is litter.

To hold a file is to have it open on Windows, and elsewhere to have a shared lock on it. The system ends both
with the process, however that ends.
"""

import os
import stat
import sys
from contextlib import suppress

if sys.platform != "win32":
    import fcntl

_PREFIX = "hitstop-unsaved-"


def temporary_folder() -> str:
    """Not by `tempfile`, which is slow to import and would keep its answer for the game."""
    named = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))
    return os.path.abspath(next(filter(os.path.isdir, named), "/tmp"))


def new_path() -> str:
    return os.path.join(temporary_folder(), _PREFIX + os.urandom(12).hex())


def is_unsaved(path: str) -> bool:
    """Whether it is such a file of this user's, and no link to another."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    is_ours = sys.platform == "win32" or status.st_uid == os.getuid()
    return is_ours and stat.S_ISREG(status.st_mode) and os.path.basename(path).startswith(_PREFIX)


def hold(descriptor: int) -> None:
    """Until it is closed."""
    if sys.platform != "win32":
        fcntl.flock(descriptor, fcntl.LOCK_SH)


def remove_unless_held(path: str) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            with open(path, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.remove(path)


def sweep() -> None:
    """Removes what killed games and hosts have left."""
    with suppress(OSError), os.scandir(temporary_folder()) as entries:
        for entry in entries:
            with suppress(OSError):
                # An empty one has just been made, and is about to be held.
                if entry.name.startswith(_PREFIX) and is_unsaved(entry.path) and entry.stat().st_size:
                    remove_unless_held(entry.path)
