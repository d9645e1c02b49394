"""The standard streams that lead to the host that has started the game.

On Windows a pipe gets the code page, which lacks most characters that a console has. So these get UTF-8, and
not through PYTHONIOENCODING, which would also change the pipes between the game and its children.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress

ALL = ("stdin", "stdout", "stderr")
_names: list[str] = []


def use(names: Iterable[str]) -> None:
    _names[:] = names
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING", "").partition(":")[0]:
        for name in _names:
            stream = getattr(sys, f"__{name}__")
            with suppress(AttributeError, OSError, ValueError):  # there is none, or it has been read
                stream.reconfigure(encoding="utf-8", errors=stream.errors)


def inherited(options: Mapping[str, object]) -> list[str]:
    """Those that a child gets, with these options of `Popen`."""
    return [name for name in _names if options.get(name) in (None, getattr(sys, f"__{name}__"))]
