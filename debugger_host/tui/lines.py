"""A line of styled text, measured in the terminal's cells."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from prompt_toolkit.utils import get_cwidth

from ..text import safe_line

Fragment = tuple[str, str]  # a prompt_toolkit style, such as "class:dim" or "fg:#ff8800 bold", and text
Line = list[Fragment]

has_split_emoji = False


@lru_cache(maxsize=4096)
def cells(text: str) -> tuple[str, ...]:
    """One string for each cell, safe to show. A wide character is followed by an empty one."""
    global has_split_emoji
    text = safe_line(text)
    if text.isascii():
        return tuple(text)
    found: list[str] = []
    for character in text:
        if size := get_cwidth(character):
            found += [character, ""][:size]
        elif character == "\u200d":
            has_split_emoji |= found[-1:] == [""]
        # Terminals disagree on the width of what a joiner or a variation selector makes, so those go.
        elif found and unicodedata.category(character)[0] != "C" and not "\ufe00" <= character <= "\ufe0f":
            found[-1 if found[-1] else -2] += character
    return tuple(found)


def width_of(line: Line) -> int:
    return sum(len(cells(text)) for _, text in line)


def text_of(line: Line) -> str:
    return "".join(text for _, text in line)


def between(line: Line, start: int, stop: int) -> Line:
    """Half of a wide character becomes a space."""
    kept, at = [], 0
    for style, text in line:
        whole = cells(text)
        first, last = max(start - at, 0), stop - at
        if last > 0 and (part := list(whole[first:last])):
            part[0] = part[0] or " "
            if last < len(whole) and not whole[last]:
                part[-1] = " "
            kept.append((style, "".join(part)))
        at += len(whole)
    return kept


def cut(line: Line, width: int) -> Line:
    if width_of(line) <= width:
        return line
    kept = between(line, 0, width - 1)
    return [*kept, (kept[-1][0] if kept else "", "…")] if width > 0 else []


def fit(line: Line, width: int, filler: Fragment = ("", " ")) -> Line:
    spare = width - width_of(line)
    return cut(line, width) if spare <= 0 else [*line, (filler[0], filler[1] * spare)]


def spread(left: Line, right: Line, width: int) -> Line:
    """`right` stands at the right edge, and `left` gives way to it."""
    return [*fit(left, width - width_of(right)), *right]


def as_bar(line: Line, style: str, width: int) -> Line:
    return [(f"{own} {style}", text) for own, text in fit(line, width)]


def wrap(line: Line, width: int, indent: int = 0) -> list[Line]:
    """Breaks after a space where one is near. Rows after the first are indented."""
    if width_of(line) <= width or width < indent + 4:
        return [line]
    styled = [(style, cell) for style, text in line for cell in cells(text)]
    rows: list[Line] = []
    start = 0
    while start < len(styled):
        margin = indent if rows else 0
        stop = start + width - margin
        if stop < len(styled):
            spaces = (at + 1 for at in range(stop - 1, (start + stop) // 2, -1) if styled[at][1] == " ")
            stop = next(spaces, stop if styled[stop][1] else stop - 1)
        runs = groupby(styled[start:stop], lambda each: each[0])
        rows.append([("", " " * margin), *((style, "".join(cell for _, cell in run)) for style, run in runs)])
        start = stop
    return rows


def search_pattern(wanted: str) -> re.Pattern[str]:
    """Letter case counts only if `wanted` has a capital."""
    return re.compile(re.escape(wanted), re.IGNORECASE if wanted == wanted.lower() else 0)


def mark(line: Line, wanted: str) -> Line:
    """Highlights what a search finds."""
    spans = [found.span() for found in search_pattern(wanted).finditer(text_of(line))] if wanted else []
    return mark_at(line, {at for span in spans for at in range(*span)}, "class:match")


def mark_at(line: Line, offsets: set[int], added: str) -> Line:
    if not offsets:
        return line
    letters = enumerate((style, letter) for style, text in line for letter in text)
    runs = groupby(letters, lambda each: f"{each[1][0]} {added}" if each[0] in offsets else each[1][0])
    return [(style, "".join(letter for _, (_, letter) in run)) for style, run in runs]


def note(text: str, width: int) -> list[Line]:
    """What a pane says in place of its contents."""
    return [[], *([("", " "), *row] for row in wrap([("class:dim", text)], width - 2))]
