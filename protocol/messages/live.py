"""Changing a running game, and watching its values."""

import zlib
from dataclasses import field

from .base import Message, Reply, Request, message, record

STAYS_DONE = "did besides assigning stays done"  # ends the error of a reload that has run some code


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@message(-500)
class RequestLoaded(Request):
    pass


@message(-501)
class SendLoaded(Reply):
    """The game's own files that can be reloaded."""

    files: list[tuple[str, int]]  # path, and the `checksum` of the text that it runs


@message(-502)
class Reload(Request):
    file: str
    text: str
    fixed: list[str] = field(default_factory=list)  # breakpoints that an editor has moved already


@record
class Remark:
    line: int
    text: str


@message(-503)
class Reloaded(Reply):
    changed: list[Remark]
    waiting: list[Remark]  # what keeps its old behaviour for now, and why
    lines: list[int]  # the new line of each old one
    moved: list[str]  # breakpoints that the game has moved by `lines`


@message(-510)
class Watch(Request):
    stop: int
    frame: int
    number: int
    expression: str
    condition: str = ""
    logs: bool = False  # and does not stop
    is_for_all: bool = False  # objects of the class that it names
    home: list[str] = field(default_factory=list)  # of an earlier `Watching`, in place of the expression


@message(-511)
class Watching(Reply):
    value: str
    slow: str = ""  # why it has to look after every line
    tick: int = 0
    cost: str = ""  # otherwise, what takes longer
    home: list[str] = field(default_factory=list)  # if it is for all objects: module, class and attribute


@message(-512)
class Unwatch(Request):
    number: int


@message(-513)
class WatchEnded(Message):
    number: int
    reason: str
