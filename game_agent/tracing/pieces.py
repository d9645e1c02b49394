"""Python that is compiled piece by piece from a file in another language, as Ren'Py's is from a script."""

import os
from collections.abc import Iterable, Iterator
from types import CodeType

from ...breakpoints.lines import MODULE, Outline, Scope, Statement, Target, split_lines

_PYTHON = ("", ".py", ".pyw", ".pyc")
RENPY_PYTHON = "_ren.py"  # valid Python, which Ren'Py still runs in pieces


def may_be_in_pieces(filename: str) -> bool:
    """By its name alone, which costs the usual file next to nothing."""
    if filename.endswith(".py"):
        return filename.endswith(RENPY_PYTHON)
    return not filename.startswith("<") and os.path.splitext(filename)[1] not in _PYTHON


def keeps_lines(piece: bytes, whole: bytes) -> bool:
    """Whether a text that was compiled has each of its lines at the place where the file has it."""
    ours, theirs = (split_lines(each.decode("utf-8-sig", "replace")) for each in (piece, whole))
    theirs += [""] * len(ours)
    return all(line.strip() in theirs[number] for number, line in enumerate(ours))


def has_statements(code: CodeType) -> bool:
    """An empty piece still returns, and claims to do so on line 1."""
    return code.co_name != MODULE[0] or bool(code.co_names) or any(it is not None for it in code.co_consts)


class Pieces(Outline):
    """Only the pieces that have run are known, and other text lies between them. So a breakpoint moves
    only within a function."""

    def __init__(self, scopes: Iterable[Scope]) -> None:
        scopes = list(scopes)
        lines = sorted({it.first for scope in scopes if scope.key == MODULE for it in scope.statements})
        module = Scope(MODULE, max(lines, default=0), statements=[Statement(line, line) for line in lines])
        super().__init__([module, *(scope for scope in scopes if scope.key != MODULE)])

    def candidates(self, line: int) -> Iterator[Target]:
        around = [it for it in reversed(self.scopes.values()) if it.key[1] <= line <= it.last]
        for scope in around:
            if scope.is_function and scope.key[1] == line:
                yield from self.calls_of(scope.key)
        for scope in (*around, *self.lambdas.values()):
            if any(each.first == line for each in scope.statements):
                yield Target(scope.key, line)
        if around and around[0].is_function:
            yield from (Target(around[0].key, it.first) for it in around[0].statements if it.first > line)
