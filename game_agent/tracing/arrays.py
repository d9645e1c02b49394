"""numpy refuses to resize an array in place if anything else refers to it, even weakly."""

import sys
from typing import Any

from ..runtime.patcher import Patcher


def is_array(value: object) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("numpy"), "ndarray", ()))


def is_array_number(value: object) -> bool:
    """Each read of an array's item makes a new one of these."""
    numpy = sys.modules.get("numpy")
    return issubclass(type(value), (getattr(numpy, "number", ()), getattr(numpy, "bool_", ())))


def keep_resizable(patcher: Patcher) -> None:
    """While 3.11 traces, it binds a C method a second time for the call, which is one reference more."""
    if sys.version_info < (3, 12):
        patcher.after_import(
            "numpy", lambda numpy: patcher.replace(numpy.ndarray, "resize", _BoundOnce(numpy.ndarray.resize))
        )


class _BoundOnce:
    """Python does not know this for a method, so it lets it bind, and calls the result as it is."""

    def __init__(self, method: Any) -> None:
        self._method = method

    def __get__(self, array: object, kind: type) -> Any:
        return self._method.__get__(array, kind)
