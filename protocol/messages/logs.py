"""Logs, checks and errors."""

from .base import Message, Request, message

HUD_HISTORY_TICKS = 600
HudRow = tuple[str, int, str, str]  # text, indent, color, key
Origin = tuple[str, str, str, int, str]  # level, category, file, line, thread


@message(-300)
class LogEntries(Message):
    origins: list[Origin]
    entries: list[tuple[int, str, int, float, str]]  # index of its origin, message, tick, time, stack


@message(-301)
class LogsShown(Message):
    """The game sends only so many entries ahead of this, so that a stop never queues behind a flood."""

    count: int


@message(-302)
class LogsDropped(Message):
    counts: dict[str, int]  # by level, since the last of these


@message(-303)
class SetLogRules(Message):
    rules: list[str]


@message(-310)
class SetErrorStops(Message):
    raised: list[str]  # names of types that stop where they are raised, handled or not
    uncaught: bool


@message(-311)
class MuteCheck(Request):
    """The one whose failure this stop is."""

    stop: int


@message(-312)
class UnmuteChecks(Request):
    pass


@message(-313)
class CrashFile(Message):
    """From a host on the same machine. The game keeps the path of its log file in it, ended by a NUL.

    A native crash leaves its stack in that log file or, if there is none, after the NUL.
    """

    path: str


@message(-320)
class HudChanges(Message):
    changes: list[tuple[int, list[HudRow]]]  # all the rows, from this tick on
