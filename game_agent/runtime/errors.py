"""The game's exceptions as text, within bounds."""

import traceback
from contextlib import suppress
from types import TracebackType

from .private_imports import private_imports

HAS_STOPPED = (
    "_hitstop_has_stopped"  # an attribute of an error or a task, so that it stops the game only once
)
_MOST_ERROR_CHARACTERS = 2000
_MOST_CHARACTERS = 100_000  # in a log message, and in a stack

# From 3.15 `traceback` puts off an import until its first use, when the game's modules may be in its way.
with suppress(AttributeError):
    traceback.format_exception(Exception())


def error_text(error: BaseException) -> str:
    try:
        return (error.msg if isinstance(error, SyntaxError) else str(error))[:_MOST_ERROR_CHARACTERS]
    except Exception:
        return "<its str() failed>"


def describe_error(error: BaseException) -> str:
    return ": ".join(filter(None, (type(error).__name__, error_text(error))))


def traceback_text(error: BaseException, trace: TracebackType | None = None) -> str:
    trace = trace or error.__traceback__
    with private_imports():  # `traceback` imports as it goes
        try:
            return "".join(traceback.format_exception(type(error), error, trace))
        except AttributeError:  # one of those imports has met a module of the game's, such as its `typing`
            places = ((frame.f_code, line) for frame, line in traceback.walk_tb(trace))
            lines = [f'  File "{code.co_filename}", line {line}, in {code.co_name}' for code, line in places]
            return "\n".join(["Traceback (most recent call last):", *lines, describe_error(error), ""])


def shortened(text: str) -> str:
    if len(text) <= _MOST_CHARACTERS:
        return text
    half = _MOST_CHARACTERS // 2
    return f"{text[:half]} … {len(text) - 2 * half:,} characters left out … {text[-half:]}"
