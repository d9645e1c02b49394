"""The folder of the user's that has the recordings of the last few crashes."""

import os
import re
import time
from pathlib import Path
from typing import IO

from ..backends.recording_files import write_copy

_MOST_KEPT = 5
_NAME = re.compile(r"\d{8}-\d{6}-.*\.hitstop")


def keep_crash(recording: IO[bytes], game_name: str) -> Path:
    """Raises OSError or LocalError."""
    from platformdirs import user_state_path  # slow to import

    folder = user_state_path("hitstop", appauthor=False) / "crashes"
    name = re.sub(r"[^\w-]+", "-", game_name.removesuffix(".py"), flags=re.ASCII)[:40]
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{os.urandom(2).hex()}.hitstop"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_copy(recording, path, is_own=True)
    kept = [each for each in folder.iterdir() if _NAME.fullmatch(each.name)]
    for old in sorted(kept, key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
        old.unlink(missing_ok=True)
    return path
