"""The source text of a failed check's condition, and the values of the names in it."""

import ast
import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from types import BuiltinFunctionType, FrameType, FunctionType, MethodDescriptorType, ModuleType

from ....breakpoints.syntax import BAD_SOURCE, parse_module
from ....protocol.errors import LocalError
from ...inspection.attributes import Property, is_a
from ...inspection.passive import read_passively
from ...inspection.previews import Previewer

_MOST_VALUES = 20
_NO_NEWS = (
    type,
    ModuleType,
    FunctionType,
    BuiltinFunctionType,
    MethodDescriptorType,
    staticmethod,
    classmethod,
)


def describe_condition(frame: FrameType, source: str) -> tuple[str, list[str]]:
    """The text on one line, and each `name = value`. No part of the condition runs a second time."""
    _, end_line, _, end_column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    if not (found := _condition_of_call(source, end_line, end_column)):
        return "", []
    text, condition = found
    bound = {node.id for node in _loop_variables(condition)}
    values = dict(islice(_values(condition, frame, bound), _MOST_VALUES))
    previewer = Previewer()
    return text, [f"{name} = {previewer.text(value)[0]}" for name, value in values.items()]


@lru_cache(16)
def _condition_of_call(source: str, line: int | None, column: int | None) -> tuple[str, ast.expr] | None:
    """A call is known by its end, because Python moves the start of a wrapped method call."""
    with suppress(*BAD_SOURCE):
        for node in ast.walk(parse_module(source)):
            if isinstance(node, ast.Call) and (node.end_lineno, node.end_col_offset) == (line, column):
                named = [keyword.value for keyword in node.keywords if keyword.arg == "condition"]
                for condition in [*node.args, *named][:1]:
                    return _on_one_line(ast.get_source_segment(source, condition) or ""), condition
    return None


def _on_one_line(text: str) -> str:
    lines = f"({text})".split("\n")
    for token in tokenize.generate_tokens(io.StringIO(f"({text})").readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
    joined = ""
    for line in filter(None, (line.removesuffix("\\").strip() for line in lines)):
        joined += line if not joined or joined[-1] in "([{" or line[0] in ")]}." else f" {line}"
    return joined[1:-1]


def _loop_variables(condition: ast.expr) -> Iterator[ast.Name]:
    for node in ast.walk(condition):
        if isinstance(node, ast.comprehension):
            yield from (name for name in ast.walk(node.target) if isinstance(name, ast.Name))
        elif isinstance(node, ast.arg):
            yield ast.Name(node.arg)


def _values(node: ast.AST, frame: FrameType, bound: set[str]) -> Iterator[tuple[str, object]]:
    """The longest chains that can be read without running code, such as `self.rect` of `self.rect.x`."""
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        with suppress(LocalError):
            text = ast.unparse(node)
            if not names & bound and not is_a(value := read_passively(text, frame), (Property, *_NO_NEWS)):
                yield text, value
                for part in ast.walk(node):
                    if isinstance(part, ast.Subscript):
                        yield from _values(part.slice, frame, bound)
                return
    for child in ast.iter_child_nodes(node):
        yield from _values(child, frame, bound)
