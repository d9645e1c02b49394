"""One breakpoint as text: `[off] LOCATION [if CONDITION] [hits [only|every] N] [log MESSAGE]`.

`when CONDITION` may stand for the first two parts.
"""

import re
from dataclasses import dataclass, replace

from .model import LINE_NUMBER, Breakpoint, Entry
from .syntax import expression_problem

BOM = "\ufeff"
MAX_LINE_LENGTH = 2000
MAX_NUMBER = 2**31 - 1  # an int32 on the wire

_CLAUSE = r"(?:(?:if|hits|log)\b|#)"
_OFF = re.compile(r"off\s++(?!#)", re.IGNORECASE)
_WHEN = re.compile(r"when(?:\s+|(?=\())", re.IGNORECASE)
_NAME = r"(?:[^\W\d]\w*|<locals>)"
_FUNCTION = re.compile(rf"({_NAME}(?:\.{_NAME})*)(?:\(\))?(?=\s*$|\s*#|\s+{_CLAUSE}(?![./\\]))", re.I)
_FILE_LINE = re.compile(rf"(.+?)\s*{LINE_NUMBER}")
_QUOTED_FILE_LINE = re.compile(rf"""(["'“‘][^"]+?["'”’])\s*{LINE_NUMBER}""")
# What is left of a path that a `#` or a `12:30` in it has cut in two.
_PATH_AFTER_HASH = re.compile(r"\s*#(?:\S*|[0-9][^/\\]*[/\\].*)\.pyw?:[0-9]")
_PATH_AFTER_NUMBER = re.compile(r"[^/\\]*[^\s/\\][/\\].*\.pyw?:[0-9]")
_PATH = re.compile(r"""[\s"'“”‘’]*+(.*[^\s"'“”‘’]|).*""")  # without the quotes around it
_KEYWORD = re.compile(r"(if|hits|log)\b\s*", re.IGNORECASE)
_CONDITION_END = re.compile(r"\s(?=(?:hits|log)(?:\s|$))|#|$", re.IGNORECASE)
_HITS = re.compile(r"(?:(only|every)\s+)?([0-9]+)(?=[\s#]|$)", re.IGNORECASE)
_FIELD_SUFFIX = re.compile(r"(?:!([rsa]))?(?::([^{}]*))?\}")
_FORM = "write FILE:LINE or a function's name, such as player.py:42 or Player.jump"
_QUOTE = 'put such a path in quotes, as in "jam #2/game.py":42'


class SpecError(ValueError):
    """The text is no breakpoint. The message names the cause."""


@dataclass(frozen=True, slots=True)
class Field:
    """A `{expression!r:format}` in a log message."""

    expression: str
    conversion: str
    format: str


def parse_entry(text: str) -> Entry:
    return parse_commented_entry(text)[0]


def parse_commented_entry(text: str) -> tuple[Entry, str]:
    """The entry, and the comment that follows it."""
    text = text.replace(BOM, "").strip()  # joined files have one in the middle
    if len(text) > MAX_LINE_LENGTH:
        raise SpecError(f"the line is longer than {MAX_LINE_LENGTH} characters")
    if re.search("[\0\r\n\ud800-\udfff]", text):
        raise SpecError("the line is not UTF-8 text; save the file as UTF-8")
    off = _OFF.match(text)
    text = text[off.end() :] if off else text
    try:
        breakpoint, comment = _with_clauses(*_parse_location(text))
    except SpecError:  # only then, since `when` is a good name for a function or a folder too
        if not (when := _WHEN.match(text)) or re.match(r"if\b", text[when.end() :]):
            raise
        condition = _leading_condition(rest := text[when.end() :])
        point = Breakpoint(f"when {condition.strip()}", condition=condition.strip())
        breakpoint, comment = _with_clauses(point, rest[len(condition) :])
    return Entry(breakpoint, enabled=not off), comment


def _with_clauses(breakpoint: Breakpoint, rest: str) -> tuple[Breakpoint, str]:
    while (rest := rest.lstrip()) and not rest.startswith("#"):
        breakpoint, rest = _parse_clause(breakpoint, rest)
    return breakpoint, rest


def written_place(path: str, line: int | str) -> str:
    """FILE:LINE, in quotes if the path has anything that could be taken for grammar."""
    return f'"{path}":{line}' if re.search(r"[\s#]", path) else f"{path}:{line}"


def _parse_location(text: str) -> tuple[Breakpoint, str]:
    if function := _FUNCTION.match(text):
        if function[1].lower().endswith((".py", ".pyw")):
            raise SpecError(f"{function[1]} needs a line number, such as {function[1]}:42")
        if _PATH_AFTER_HASH.match(text, function.end()):
            raise SpecError(f"the # after {function[1]} starts a comment; {_QUOTE}")
        return Breakpoint(function[1]), text[function.end() :]
    if not (place := _QUOTED_FILE_LINE.match(text) or _FILE_LINE.match(text)):
        raise SpecError(f"no line number or function in {text!r}; {_FORM}")
    path = _PATH.fullmatch(place[1])[1]  # type: ignore[index]
    is_bare = place.re is _FILE_LINE
    if not path.strip("/\\.") or (is_bare and (path.startswith("#") or re.search(LINE_NUMBER, path))):
        raise SpecError(f"no file name in {text!r}; {_FORM}")
    if is_bare and path[-1].isdecimal() and _PATH_AFTER_NUMBER.match(text, place.end()):
        raise SpecError(f"the :{place[2]} after {path} reads as a line number; {_QUOTE}")
    if path.startswith("#") or _OFF.match(f"{path}:") or _FUNCTION.match(f"{path}:"):
        path = f"./{path}"  # it is written back without its quotes
    return Breakpoint(path, _number(place[2], "a line number")), text[place.end() :]


def _parse_clause(breakpoint: Breakpoint, text: str) -> tuple[Breakpoint, str]:
    if not (keyword := _KEYWORD.match(text)):
        raise SpecError(f"expected if, hits or log, not {text.split()[0]!r}")
    word, rest = keyword[1].lower(), text[keyword.end() :]
    if word == "log":
        if not rest:
            raise SpecError("log needs a message")
        parse_log_message(rest)
        return replace(breakpoint, log=rest), ""
    if breakpoint.hits if word == "hits" else breakpoint.condition:
        raise SpecError(f"{word} appears twice")
    if word == "hits":
        if not (count := _HITS.match(rest)):
            raise SpecError("hits needs a whole number, such as hits 3")
        hits, rule = _number(count[2], "a hit count"), (count[1] or "").lower()
        return replace(breakpoint, hits=hits, hit_rule=rule), rest[count.end() :]
    condition = _leading_condition(rest)
    return replace(breakpoint, condition=condition.strip()), rest[len(condition) :]


def _leading_condition(text: str) -> str:
    """`hits` and `log` are good variable names too, so only Python's grammar can tell where it ends."""
    problem = None
    for end in _CONDITION_END.finditer(text):
        problem = expression_problem(text[: end.start()])
        if problem is None:
            return text[: end.start()]
    raise SpecError(
        f"the condition is not a Python expression: {problem}" if text else "if needs a condition"
    )


def _number(digits: str, what: str) -> int:
    if not 1 <= int(digits) <= MAX_NUMBER:
        raise SpecError(f"{what} must be from 1 to {MAX_NUMBER}, not {digits}")
    return int(digits)


def parse_log_message(text: str) -> list[str | Field]:
    """Split a message as an f-string would. Doubled braces stand for themselves."""
    parts: list[str | Field] = []
    position = 0
    while brace := re.compile(r"\{\{|\}\}|\{").search(text, position):
        parts.append(text[position : brace.start()])
        if brace[0] == "{":
            field, position = _parse_field(text, brace.end())
            parts.append(field)
        else:
            parts.append(brace[0][0])
            position = brace.end()
    return [*parts, text[position:]]


def _parse_field(text: str, start: int) -> tuple[Field, int]:
    for end in range(start, len(text)):
        suffix = _FIELD_SUFFIX.match(text, end)
        if suffix and expression_problem(text[start:end]) is None:
            return Field(text[start:end].strip(), suffix[1] or "", suffix[2] or ""), suffix.end()
    raise SpecError(
        f"{text[start - 1 :]!r} does not start with a Python expression in braces; {{{{ is a brace"
    )
