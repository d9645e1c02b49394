"""Entries as text: short for a console, and in full for a file."""

import os
from functools import lru_cache
from time import localtime, strftime

from ....protocol.log_rules import LEVELS, heading
from .entries import Entry

# Nothing in a message may steer a terminal, or pass for an entry of its own.
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))} | {10: "\n    "}


def short_form(entries: list[Entry], dropped: dict[str, int]) -> str:
    lines = [_plain(f"{_heading(entry[1], entry[0])} {entry[2]}", entry[3]) for entry in entries]
    return _joined(lines, dropped)


def full_form(entries: list[Entry], dropped: dict[str, int]) -> str:
    lines = [
        _plain(
            f"{_date(int(time))}.{int(time % 1 * 1000):03} tick {tick} {thread} {_file_name(file)}:{line}"
            f" {_heading(category, level)} {message}",
            stack,
        )
        for level, category, message, stack, file, line, tick, time, thread in entries
    ]
    return _joined(lines, dropped)


def _plain(line: str, stack: str) -> str:
    text = f"{line}\n{stack.rstrip()}" if stack else line
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_ESCAPES)


def _joined(lines: list[str], dropped: dict[str, int]) -> str:
    if dropped:
        counts = ", ".join(f"{count} {level}" for level, count in dropped.items())
        lines.insert(0, f"{heading('hitstop', 'warn')} dropped entries that came too fast: {counts}")
    return "\n".join(lines) + "\n"


@lru_cache(1024)
def _heading(category: str, level: int) -> str:
    return heading(category, LEVELS[level])


@lru_cache(4)
def _date(seconds: int) -> str:
    return strftime("%Y-%m-%d %H:%M:%S", localtime(seconds))


_file_name = lru_cache(1024)(os.path.basename)
