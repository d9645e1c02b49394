"""What lies over the foot of the panes for a moment: a long answer, or a list to choose from."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .lines import Line, as_bar, fit, mark_at, spread, wrap

_MOST_CHOICES = 12


def _heading(title: str, remark: str, width: int) -> Line:
    rule = ("class:border", "─")
    return fit(
        [rule, ("class:accent", f" {title} "), rule, ("class:dim", remark and f" {remark} ")], width, rule
    )


class Sheet:
    def __init__(self, title: str, lines: list[Line]) -> None:
        self._title, self._lines = title, lines
        self._wrapped: tuple[int, list[Line]] = (0, [])
        self._top = 0
        self.page = 1
        self.is_long = False

    def draw(self, width: int, height: int) -> list[Line]:
        if self._wrapped[0] != width:
            self._wrapped = width, [row for line in self._lines for row in wrap(line, width - 1, 2)]
        rows, self.page = self._wrapped[1], max(height - 1, 1)
        self.is_long = len(rows) > self.page
        self._top = max(min(self._top, len(rows) - self.page), 0)
        shown = rows[self._top : self._top + self.page]
        remark = f"{self._top + 1}–{self._top + len(shown)} of {len(rows)}" if self.is_long else ""
        return [_heading(self._title, remark, width), *([("", " "), *row] for row in shown)]

    def on_scroll(self, rows: int) -> None:
        self._top = max(self._top + rows, 0)

    def on_click(self, y: int) -> None:
        pass


@dataclass(frozen=True)
class Choice:
    name: str
    detail: str
    take: Callable[[], object]


def fuzzy_match(wanted: str, name: str) -> tuple[tuple[int, ...], set[int]] | None:
    """The letters of `wanted`, in order, in `name`: a rank (lower is better), and where they are."""
    wanted, lowered = wanted.replace(" ", "").lower(), name.lower()
    last_part = lowered.rfind("/") + 1
    # Each gap excludes the letter after it, so that a failing match never backtracks.
    scattered = "".join(f"[^{letter}]*+({letter})" for letter in map(re.escape, wanted))
    for start in (last_part, 0):
        if (at := lowered.find(wanted, start)) >= 0:
            is_mid_word = at > 0 and lowered[at - 1].isalnum()
            return (0, start != last_part, is_mid_word, len(name)), set(range(at, at + len(wanted)))
    for start in (last_part, 0):
        if found := re.compile(scattered).match(lowered, start):
            places = {found.start(group) for group in range(1, len(wanted) + 1)}
            return (1, start != last_part, max(places) - min(places), len(name)), places
    return None


class Picker:
    def __init__(self, title: str, on_click: Callable[[], object]) -> None:
        self._title, self._on_click = title, on_click
        self._choices: list[Choice] | None = None
        self._found: list[tuple[Choice, set[int]]] = []
        self._wanted = ""
        self._cursor = self._top = 0
        self.page = _MOST_CHOICES

    @property
    def chosen(self) -> Choice | None:
        return self._found[self._cursor][0] if self._found else None

    def offer(self, choices: list[Choice]) -> None:
        self._choices = choices
        self.narrow(self._wanted)

    def narrow(self, wanted: str) -> None:
        matches = [(each, found) for each in self._choices or () if (found := fuzzy_match(wanted, each.name))]
        if wanted:
            matches.sort(key=lambda match: match[1][0])
        self._wanted, self._cursor = wanted, 0
        self._found = [(choice, places) for choice, (_, places) in matches]

    def draw(self, width: int, height: int) -> list[Line]:
        self.page = max(min(_MOST_CHOICES, height - 1, len(self._choices or ())), 1)
        self._top = max(min(self._top, self._cursor), self._cursor - self.page + 1)
        rows = []
        for index, (choice, places) in enumerate(self._found[self._top : self._top + self.page], self._top):
            name = mark_at([("", choice.name)], places, "class:accent")
            row = spread([("", " "), *name], [("class:dim", f" {choice.detail} ")], width)
            rows.append(as_bar(row, "class:selected", width) if index == self._cursor else row)
        remark = "…" if self._choices is None else f"{len(self._found)} of {len(self._choices)}"
        return [_heading(self._title, remark, width), *rows, *([] for _ in range(self.page - len(rows)))]

    def on_scroll(self, rows: int) -> None:
        self._cursor = max(min(self._cursor + rows, len(self._found) - 1), 0)

    def on_click(self, y: int) -> None:
        if 0 < y <= len(self._found) - self._top:
            self._cursor = self._top + y - 1
            self._on_click()
