"""How a process that plays a recording ends. Python's own shutdown would run the game's code, unrecorded."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from inspect import unwrap
from typing import NoReturn

from ....recording.outcome import Outcome, write_outcome
from ...runtime.threads import InAgent

exit_now: Callable[[int], NoReturn] = unwrap(os._exit)


def leave_word(folder: str, outcome: Outcome) -> int:
    """Returns the exit code."""
    with InAgent():
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):  # the game may have closed or replaced it
                stream.flush()
        write_outcome(folder, outcome)
    return 0 if outcome.is_good else 1
