"""Colours for Python source. Only the lines on the screen are lexed, so a file's length costs little."""

import re
from bisect import bisect_right
from functools import lru_cache

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype

from ..text import shortened
from .lines import Line

_LONGEST_LINE = 2000
_LEXER = PythonLexer()
_STYLES = (
    (Comment, "class:comment"),
    (String, "class:string"),
    (Number, "class:number"),
    (Keyword.Constant, "class:number"),
    (Keyword, "class:keyword"),
    (Operator.Word, "class:keyword"),
    (Name.Function, "class:function"),
    (Name.Class, "class:function"),
    (Name.Decorator, "class:warning"),
    (Name.Builtin, "class:builtin"),
    (Name.Exception, "class:builtin"),
)
# Comments and short strings are matched only so that quotes inside them are passed over.
_STRINGS = re.compile(
    r"""\#.*|"(?:""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,3}()|(?:[^"\\\n]++|\\[\s\S])*+"?)"""
    r"""|'(?:''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'{0,3}()|(?:[^'\\\n]++|\\[\s\S])*+'?)"""
)
_DOTTED = re.compile(r"(?<![\w.\])])([^\W\d]\w*(?:\.[^\W\d]\w*)*)(\(|=(?!=))?")


@lru_cache(maxsize=2048)
def colour_code(text: str) -> Line:
    tokens = _LEXER.get_tokens_unprocessed(shortened(text, _LONGEST_LINE))
    line: Line = []
    for _, kind, piece in tokens:
        style = next((style for family, style in _STYLES if is_token_subtype(kind, family)), "")
        if line and line[-1][0] == style:
            piece = line.pop()[1] + piece
        line.append((style, piece))
    return line


class Highlighter:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        # Of each string that spans lines: its first line and column, and its last line and column.
        self._spans: list[tuple[int, int, int, int]] = []
        text, number, at = "\n".join(lines), 0, 0
        for found in _STRINGS.finditer(text):
            if found.lastindex and (breaks := found[0].count("\n")):
                start, end = found.span()
                number, at = number + text.count("\n", at, start), start
                first, last = (offset - text.rfind("\n", 0, offset) - 1 for offset in (start, end))
                self._spans.append((number, first, number + breaks, last))

    def line(self, index: int) -> Line:
        text, start, stop = self._lines[index], 0, None
        upto = bisect_right(self._spans, index, key=lambda span: span[0])
        for first, first_column, last, last_column in self._spans[max(upto - 2, 0) : upto]:
            if first < index <= last:
                start = last_column if index == last else len(text)
            elif first == index:
                stop = first_column
        head, tail = (
            shortened(part, _LONGEST_LINE) for part in (text[:start], text[stop:] if stop is not None else "")
        )
        code = colour_code(text[start:stop].expandtabs(4))
        return [("class:string", head.expandtabs(4)), *code, ("class:string", tail.expandtabs(4))]


def names_in(line: Line) -> list[str]:
    """The variables and attribute chains that a line mentions; for a method's call, its object."""
    code = "".join(text if style in ("", "class:builtin") else " " for style, text in line)
    names = []
    for found in _DOTTED.finditer(code):
        name, after = found.groups()
        is_keyword_argument = after == "=" and code[: found.start()].rstrip().endswith(("(", ","))
        is_constant = "." in name and name.rpartition(".")[2].isupper()  # as in pygame.K_LEFT
        if not (is_keyword_argument or is_constant):
            names.append(name.rpartition(".")[0] if after == "(" else name)
    return list(dict.fromkeys(filter(None, names)))
