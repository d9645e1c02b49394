"""Chance. Only seeds are recorded: every generator then gives the same numbers by itself."""

import _random
import os
from typing import Any

from ...runtime.faults import as_game
from ..gate import gate
from ..source import Call, Nature, Source

_SEED_BYTES = 32
_plain_urandom = os.urandom


def declare() -> None:
    for name in ("urandom", "getrandom"):
        gate.declare(os, name, Source(f"os.{name}", Nature.STREAM))
    new_seed = gate.through(Source("random.seed", Nature.STREAM), _new_seed)

    def seed(plain: Call, generator: object, /, *given: Any) -> Any:
        """Without a seed, `random` would ask the system for one from C."""
        return plain(generator, *([as_game(new_seed)] if given in ((), (None,)) else given))

    gate.patcher.wrap(_random.Random, "seed", seed)


def seed_shared_generator() -> None:
    """Whether the game or the agent imports `random` first, its numbers come from this seed."""
    seed = gate.read(Source("random.seed", Nature.STREAM), _new_seed)

    def use(random: Any) -> None:
        if isinstance(getattr(random, "_inst", None), _random.Random):  # or it is a file of the game's
            random.seed(seed)

    gate.patcher.after_import("random", use)


def _new_seed() -> int:
    return int.from_bytes(_plain_urandom(_SEED_BYTES))
