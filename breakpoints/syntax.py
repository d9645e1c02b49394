"""Parsing and compiling the game's text without showing its warnings a second time."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType
from typing import Any, Literal, cast

FILENAME = "<hitstop>"
BAD_SOURCE = (SyntaxError, ValueError, RecursionError, MemoryError)  # the last two: nested too deeply

_IGNORE_OURS = ("ignore", None, Warning, re.compile(re.escape(FILENAME)), 0)


@contextmanager
def _quiet() -> Iterator[None]:
    # `catch_warnings` would swap the filters of every thread, and reset the game's warn-once records.
    filters = cast(list[Any], warnings.filters)
    filters.insert(0, _IGNORE_OURS)
    try:
        yield
    finally:
        with suppress(ValueError):
            filters.remove(_IGNORE_OURS)


def parse_module(text: str) -> ast.Module:
    with _quiet():
        return ast.parse(text, FILENAME)


def parse_expression(text: str) -> ast.Expression:
    with _quiet():
        return ast.parse(text.strip(), FILENAME, "eval")


def compile_tree(
    tree: ast.Module | ast.Expression, mode: Literal["exec", "eval"] = "exec", flags: int = 0
) -> CodeType:
    with _quiet():
        code: CodeType = compile(tree, FILENAME, mode, flags, dont_inherit=True)
    return code


def expression_problem(text: str) -> str | None:
    """Why `text` is no Python expression, or None if it is one."""
    try:
        compile_tree(parse_expression(text), "eval")
    except BAD_SOURCE as error:
        return error.msg if isinstance(error, SyntaxError) else str(error) or "it is nested too deeply"
    return None
