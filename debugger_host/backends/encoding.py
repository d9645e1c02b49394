"""The encoding of the pipes to a game. On Windows Python would take the code page, which lacks too much."""

import codecs
import locale
import os
import sys
from contextlib import suppress

from .families import agent_file

_VARIABLE = "PYTHONIOENCODING"


def agree_on_encoding(environment: dict[str, str], python_arguments: list[str], *, has_agent: bool) -> str:
    """It may add to the environment, but nothing that the game will see."""
    with suppress(LookupError):
        return codecs.lookup(environment[_VARIABLE].partition(":")[0]).name
    if sys.platform == "win32":
        if has_agent:  # see its `host_pipes`
            return "utf-8"
        if _VARIABLE not in environment and not _skips_start_up(python_arguments):
            # The `sitecustomize` in that folder takes all three out again.
            folder = agent_file("features", "children", "startup")
            own = [environment["PYTHONPATH"] or folder] if "PYTHONPATH" in environment else []
            environment["PYTHONPATH"] = os.pathsep.join([folder, *own])
            environment[_VARIABLE] = environment["HITSTOP_LENT_ENCODING"] = "utf-8"
            return "utf-8"
    return locale.getpreferredencoding(False)


def _skips_start_up(python_arguments: list[str]) -> bool:
    return any(word.startswith("-") and not set(word).isdisjoint("IES") for word in python_arguments)
