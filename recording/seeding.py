"""How a process is given its seed of string hashes, which Python takes only as it starts."""

import os

VARIABLE = "PYTHONHASHSEED"
FORMER = "HITSTOP_FORMER_HASH_SEED"  # set beside ours: what the user had there, or UNSET
UNSET = "unset"


def is_fixed(value: str | None) -> bool:
    return bool(value and value.strip().isdecimal())


def seed_variables(former: str | None, seed: int | None = None) -> dict[str, str]:
    """For the environment of a new process, whose agent puts `former` back. The seed is random by default."""
    if seed is None:
        seed = int.from_bytes(os.urandom(4)) or 1  # 0 would switch the randomness off
    return {VARIABLE: str(seed), FORMER: UNSET if former is None else former}
