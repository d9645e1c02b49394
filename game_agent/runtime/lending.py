"""Hands a lent agent on to a child of `multiprocessing`, whose own Python could not import it."""

import runpy
import sys


def for_spawned_child(order: object) -> dict[str, object]:
    """To add to its preparation, which it unpickles in order and before any of the game's code."""
    is_lent = hasattr(sys.modules["hitstop"], "LENT_LIBRARIES")
    return {"hitstop": (_Loan(), order) if is_lent else order}


class _Loan:
    def __reduce__(self) -> tuple[object, ...]:
        return runpy.run_path, (sys.modules["hitstop"].__file__,)
