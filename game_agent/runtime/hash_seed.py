"""The seed of string hashes, which decides the order of a set of strings. Python takes it only as it starts.

So a recorded game gets a new random one in PYTHONHASHSEED, and never sees that variable.
"""

import os
import sys
from contextlib import suppress

from ...recording.seeding import FORMER, UNSET, VARIABLE, is_fixed, seed_variables
from .private_imports import private_imports

_seed: int | None = None


def take_hash_seed() -> None:
    """Learns this process's seed, and gives the environment back what the user had there."""
    global _seed
    if _seed is None and is_fixed(os.environ.get(VARIABLE)) and not sys.flags.ignore_environment:
        _seed = int(os.environ[VARIABLE])
    if (former := os.environ.pop(FORMER, None)) == UNSET:
        os.environ.pop(VARIABLE, None)
    elif former is not None:
        os.environ[VARIABLE] = former


def restart_with_hash_seed() -> None:
    """Starts the same command again in this one's place. Returns only if that is needless or impossible."""
    if _seed is not None or sys.flags.ignore_environment or getattr(sys, "frozen", False):
        return
    if not sys.orig_argv:  # a program has embedded Python
        return
    environment = os.environ | seed_variables(os.environ.get(VARIABLE))
    with suppress(OSError, ValueError):
        if sys.platform == "win32":
            with private_imports():
                from .cpython.job import start_again
            start_again(environment)
        else:
            os.execve(sys.executable, sys.orig_argv, environment)


def known_hash_seed() -> int | None:
    return _seed
