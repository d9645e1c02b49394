"""Logs, checks and errors."""

from .base import Message, message

HUD_HISTORY_TICKS = 600
HudRow = tuple[str, int, str, str]  # text, indent, color, key


@message(-310)
class SetErrorStops(Message):
    raised: list[str]  # names of types that stop where they are raised, handled or not
    uncaught: bool


@message(-320)
class HudChanges(Message):
    changes: list[tuple[int, list[HudRow]]]  # all the rows, from this tick on
