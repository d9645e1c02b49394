"""Whether a silent game is dead or only busy. A level load in C can be silent for minutes."""

import os
from contextlib import suppress
from typing import Any

from .server import RemoteAgent

CHECK_SECONDS = 1.5  # of silence, which is more than a heartbeat
SILENT_SECONDS = 5.0
LOST_SECONDS = 120.0  # for a game whose process we cannot see


def silent_seconds() -> float:
    with suppress(KeyError, ValueError):
        return float(os.environ["HITSTOP_SILENCE_PATIENCE"])
    return SILENT_SECONDS


def find_process(remote: RemoteAgent) -> Any:
    """The game's psutil.Process, if it is one of this user's on this machine."""
    import psutil  # slow to import, and of no use for a game that the host started

    try:
        process = psutil.Process(remote.info.pid)
        is_ours = process.username() == psutil.Process(os.getpid()).username()
        # A game in a container reports a pid that may be another process here, so check its socket.
        has_a_link = remote.address.startswith("127.") and any(
            each.laddr == (remote.address, remote.port) for each in process.net_connections("udp4")
        )
    except (psutil.Error, ValueError, OverflowError):
        return None
    return process if is_ours and has_a_link else None


def is_alive(process: Any) -> bool:
    import psutil

    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
