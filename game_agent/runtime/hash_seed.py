"""The seed of string hashes, which decides the order of a set of strings. Python takes it only as it starts.

So a recorded game gets a new random one in PYTHONHASHSEED, and never sees that variable.
"""

import os
import sys

VARIABLE = "PYTHONHASHSEED"
FORMER = "HITSTOP_FORMER_HASH_SEED"  # set beside ours: what the user had there, or "unset"

_seed: int | None = None


def is_fixed(environment: "os._Environ[str] | dict[str, str]") -> bool:
    return environment.get(VARIABLE, "").strip().isdigit()


def settle_hash_seed(*, may_restart: bool) -> None:
    """Without a known seed, this starts the same command again in this process, and does not return."""
    global _seed
    if sys.flags.ignore_environment:
        return
    if is_fixed(os.environ):
        _seed = int(os.environ[VARIABLE])
    elif may_restart and sys.platform != "win32":  # there the process would be another
        ours = {VARIABLE: str(int.from_bytes(os.urandom(4))), FORMER: os.environ.get(VARIABLE, "unset")}
        os.execve(sys.executable, sys.orig_argv, os.environ | ours)
    if (former := os.environ.pop(FORMER, None)) == "unset":
        del os.environ[VARIABLE]
    elif former is not None:
        os.environ[VARIABLE] = former


def known_hash_seed() -> int | None:
    return _seed
