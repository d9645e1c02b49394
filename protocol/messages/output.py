"""What the game prints, and what its log breakpoints say."""

from .base import Message, message


@message(-260)
class Output(Message):
    chunks: list[tuple[str, str]]  # stream (stdout or stderr), text
    dropped: int = 0  # characters lost to a flood before these


@message(-261)
class BreakpointLogs(Message):
    entries: list[tuple[str, str, int, int]]  # message, file, line, tick
    dropped: int = 0
