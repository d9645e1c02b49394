"""A breakpoint as the user wrote it. Where it lands in a game is the agent's business."""

import re
from dataclasses import dataclass

LINE_NUMBER = r":\s*([0-9]+)(?::[0-9]+)?:?(?=[\s#]|$)"  # an editor may add a column
_LIKE_A_TIME = re.compile(rf"{LINE_NUMBER}|\d$")  # alone, or with the line number after it


@dataclass(frozen=True, slots=True)
class Breakpoint:
    source: str  # a path; when `line` is 0, a function's dotted name, or `when` and the condition
    line: int = 0
    condition: str = ""
    hits: int = 0
    log: str = ""
    hit_rule: str = ""  # `only` at that hit, or at `every` multiple of it; otherwise from that hit on

    @property
    def is_function(self) -> bool:
        return self.line == 0 and not self.is_when

    @property
    def is_when(self) -> bool:
        """It has no place in the code, and is tried at each tick's end."""
        return self.line == 0 and self.source.startswith("when ")

    @property
    def location(self) -> str:
        if not self.line:
            return self.source
        quote = '"' if _LIKE_A_TIME.search(self.source) else ""
        return f"{quote}{self.source}{quote}:{self.line}"

    def __str__(self) -> str:
        hits = f"{self.hit_rule} {self.hits}" if self.hit_rule else self.hits
        clauses = (("if", "" if self.is_when else self.condition), ("hits", hits), ("log", self.log))
        words = [f"{word} {value}" for word, value in clauses if value]
        is_keyword = words and self.location.lower() == "off"
        return " ".join([self.location + "()" * bool(is_keyword), *words])


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of the breakpoints file."""

    breakpoint: Breakpoint
    enabled: bool = True

    def __str__(self) -> str:
        return str(self.breakpoint) if self.enabled else f"off {self.breakpoint}"
