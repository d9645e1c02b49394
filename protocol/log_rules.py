"""The levels of a log entry, and the rule `CATEGORY LEVEL on|off` that switches them."""

from typing import NamedTuple

LEVELS = ("debug", "info", "warn", "error", "fatal", "exception")
DEBUG, INFO, WARN, ERROR, FATAL, EXCEPTION = range(len(LEVELS))
ALL = "*"

_OTHER_NAMES = {"warning": "warn", "critical": "fatal", "throw": "exception"}
_MOST_RULES = 1000


class Rule(NamedTuple):
    category: str  # in lower case
    level: str
    is_on: bool

    def __str__(self) -> str:
        return f"{self.category} {self.level} {'on' if self.is_on else 'off'}"

    def covers(self, category: str, level: str) -> bool:
        """As with loggers, `ai` stands for `ai.paths` too."""
        has_category = self.category == ALL or f"{category}.".startswith(f"{self.category}.")
        return has_category and self.level in (ALL, level)


def parse_rule(text: str) -> Rule:
    """Raises ValueError."""
    words = text.lower().rsplit(None, 2)
    if len(words) != 3 or words[2] not in ("on", "off"):
        raise ValueError(f"a log rule is CATEGORY LEVEL on|off, not {text!r}")
    level = _OTHER_NAMES.get(words[1], words[1])
    if level not in (ALL, *LEVELS):
        raise ValueError(f"there is no level {level!r}; the levels are {', '.join(LEVELS)}, and * for all")
    return Rule(words[0].strip(), level, words[2] == "on")


def with_rule(rules: list[Rule], new: Rule) -> list[Rule]:
    """A later rule wins, so those that it covers can go. Raises ValueError."""
    kept = [rule for rule in rules if not new.covers(rule.category, rule.level)]
    if len(kept) >= _MOST_RULES:
        raise ValueError(f"there are {_MOST_RULES} log rules already")
    return [*kept, new]


def heading(category: str, level: str) -> str:
    return f"[{category.upper()} -> {level.upper()}]"
