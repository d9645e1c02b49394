"""What a supervisor and an escort share. Each is a fork from before the game's first line."""

import _signal  # type: ignore[import-not-found]
import _socket
import gc
import os
import sys
from contextlib import suppress
from inspect import unwrap
from typing import Any

from ....runtime.cpython.supervision import BOARD_ADDRESS, BOARD_BYTES, Board
from ....runtime.descriptors import all_open
from ....runtime.settings import settings
from ....runtime.threads import top_frames
from .calls import PROCESSORS, Processor
from .effects import FILES

assert sys.platform == "linux"


def processor_to_oversee() -> Processor | None:
    """None if its calls are not known, or this process cannot be forked."""
    return PROCESSORS.get(os.uname().machine) if sys.maxsize > 1 << 32 and len(top_frames()) == 1 else None


def part_from_game(line: _socket.socket) -> None:
    """In the fork. It keeps only that line."""
    gc.disable()  # it could close a file of the game's, whose number is one of ours by then
    _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
    close_range = unwrap(os.closerange)
    close_range(0, line.fileno())
    close_range(line.fileno() + 1, all_open()[-1] + 1)
    for _ in range(3):  # a message of ours must not go to what is opened next
        os.open(os.devnull, os.O_RDWR)


def open_memory(thread: int) -> int:
    """Raises OSError."""
    return os.open(f"/proc/{thread}/mem", os.O_RDWR)


def board_in(memory: int) -> Any:
    with suppress(OSError, ValueError):
        return Board.from_buffer_copy(os.pread(memory, BOARD_BYTES, BOARD_ADDRESS))
    return None


def yet_to_allow(shown: Any, kind: str) -> list[str]:
    """Those on that board who may be to blame for such an effect. The user may have allowed some since."""
    names = os.fsdecode(shown.writers if kind == FILES else shown.culprits).splitlines()
    return [name for name in names if not settings.allows_native(name)]
