"""What an onlooker gets in a replay: the value that the live game would have had there, or an error."""

from threading import get_ident
from typing import Any, NoReturn

from .source import Call

lookers: set[int] = set()  # the threads that are in such a reading now
refusals: dict[int, str] = {}  # each thread's last, since the code in between may have caught it


class NotRecorded(Exception):
    """It is of no kind that code takes for an answer, as `os.path.exists` does an OSError."""


def is_looking() -> bool:
    return get_ident() in lookers


def refuse(what: str, hint: str = "") -> NoReturn:
    refusals[get_ident()] = message = f"the recording does not hold {what}{hint}"
    raise NotRecorded(message)


def real_call(last: object, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    """The `look`, `load` or `spare` of a source whose real call is as good in a replay."""
    return call(*args, **kwargs)


def as_last(last: Any, /, *args: object, **kwargs: object) -> Any:
    """The `look` of a source whose answer is plain data, and never changes."""
    return last
