"""Whether an error has run code of the game's on its way out, which may have changed the variables."""

import ast
from contextlib import suppress
from types import FrameType

from ....breakpoints.syntax import BAD_SOURCE, parse_module
from ...control.stop import Stack
from ...tracing.code_index import CodeIndex


def cleanup_remark(index: CodeIndex, error: BaseException, stack: Stack) -> str:
    for frame, line in stack:
        # A frame in which nothing has run since still stands at the line that raised.
        if frame.f_lineno != line and index.is_game_code(frame.f_code):
            if clause := _clause_that_ran(index.info(frame.f_code).script.text or "", frame, line):
                return (
                    f"{clause} in {frame.f_code.co_qualname} has run since, and the variables are as it "
                    f"left them; `catch {type(error).__name__}` stops before it"
                )
    return ""


def _clause_that_ran(text: str, frame: FrameType, line: int) -> str:
    with suppress(*BAD_SOURCE):
        for node in ast.walk(parse_module(text)):
            if isinstance(node, ast.Try | ast.TryStar) and frame.f_code.co_firstlineno <= node.lineno <= line:
                if node.finalbody and line < node.finalbody[0].lineno:
                    return "a `finally`"
                if (
                    node.handlers
                    and line < node.handlers[0].lineno
                    and any(map(_raises_again, node.handlers))
                ):
                    return "an `except`"
    return ""


def _raises_again(handler: ast.ExceptHandler) -> bool:
    raises = (node for node in ast.walk(handler) if isinstance(node, ast.Raise))
    return not isinstance(handler.body[0], ast.Raise) and any(node.exc is None for node in raises)
