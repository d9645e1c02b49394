"""How a row of the log looks."""

import re

from ...protocol.log_rules import heading
from .lines import Line, cut, mark, spread, width_of, wrap
from .logbook import LogRow

_STYLES = {  # of the head, and of the text
    "debug": ("class:dim", "class:dim"),
    "info": ("class:name", ""),
    "warn": ("class:warning bold", "class:warning"),
    "error": ("class:error", "class:stderr"),
    "fatal": ("class:failure bold", "class:error"),
    "exception": ("class:failure bold", "class:error"),
    "stderr": ("", "class:stderr"),
    "notice": ("", "class:dim"),
    "advice": ("", "class:keyword"),
    "command": ("class:accent", "bold"),
}
IN_TRACEBACK = re.compile(r'File "(.+)", line (\d{1,9})')
_UNDERLINE = re.compile(r" +[~^]+")
_ROOMY = 70  # from this width on, ticks and places show too


def head_of(row: LogRow) -> str:
    origin = row.origin
    if origin.category:
        return heading(origin.category, origin.level)
    return "›" if origin.level == "command" else ""


def draw_log_row(row: LogRow, width: int, wanted: str, upto: int | None, names_game: bool) -> list[Line]:
    origin = row.origin
    head_style, style = _STYLES.get(origin.level, ("", ""))
    text = row.text.expandtabs(4)
    if origin.game and (found := IN_TRACEBACK.search(text)):
        text = text.replace(found[1], origin.game.short_name(found[1]), 1)
    line: Line = [(style, text)]
    if _UNDERLINE.fullmatch(text):  # wrapped, it would point at nothing
        line = cut(line, width - 3)
    if head := head_of(row):
        line = [(head_style, head), ("", " "), *line] if row.is_first else [("", "  "), *line]
    if names_game and origin.game and row.is_first:
        line.insert(0, ("class:keyword", f"{origin.game.number}│"))
    if row.repeats > 1:
        is_partly_later = upto is not None and (row.last_tick or 0) > upto
        line += [] if is_partly_later else [("class:changed", f" ×{row.repeats:,}")]
    rows = [[("", " "), *each] for each in wrap(mark(line, wanted), width - 1, 2)]
    if width >= _ROOMY and row.is_first and origin.file and origin.game:
        tick = f"tick {row.last_tick or row.tick}  " if row.tick and upto is None else ""
        place = [("class:dim", f" {tick}{origin.game.short_name(origin.file)}:{origin.line} ")]
        if width_of(rows[-1] + place) < width:
            rows[-1] = spread(rows[-1], place, width)
    return rows
