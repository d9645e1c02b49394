"""Digests of the game's picture, taken at a tick's end and compared in a replay."""

import os
import zlib

from ...engines.registry import engines
from ...runtime.faults import safely

VARIABLE = "HITSTOP_CHECKS"  # "all" digests everything at every tick, whatever it costs


class Checks:
    def __init__(self) -> None:
        self._checks_all = os.environ.get(VARIABLE) == "all"
        engines.services.picture_due = lambda: (0, 1) if self._checks_all else None

    def take(self, *, is_last: bool = False) -> object:
        """Plain data, or None where this tick goes unchecked."""
        return _picture(0, 1) if self._checks_all and not is_last else None

    def compare(self, recorded: object) -> str:
        """What differs, if anything."""
        return "the picture differs" if _picture(0, 1) not in (None, recorded) else ""


def _picture(part: int, parts: int) -> int | None:
    digest = None
    for engine in engines.installed:
        if (pixels := safely(engine.picture, part, parts)) is not None:
            digest = zlib.crc32(pixels, digest or 0)
    return digest
