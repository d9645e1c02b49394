"""A file's statements by scope, so that any line can be snapped to the one that runs."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .syntax import parse_module

ScopeKey = tuple[str, int]  # a code object's co_name and co_firstlineno
MODULE: ScopeKey = ("<module>", 1)
_LAMBDA = "<lambda>"

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Loop = ast.For | ast.AsyncFor | ast.While
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


@dataclass(slots=True)
class Statement:
    """One logical line: a simple statement or a compound one's header, with all that shares its lines."""

    first: int
    last: int
    loops: bool = False
    holds_body: bool = False  # as in `for x in y: f(x)`


@dataclass(slots=True)
class Scope:
    key: ScopeKey
    last: int
    header_last: int = 0  # of its `def` or `class`
    is_function: bool = False
    statements: list[Statement] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Target:
    scope: ScopeKey
    line: int
    once_a_call: bool = False  # the function's first statement is a loop, and its later turns do not count


def split_lines(text: str) -> list[str]:
    """Lines as the compiler counts them; `str.splitlines` also splits at form feeds and the like."""
    return re.split(r"\r\n|\r|\n", text)


def first_line(node: ast.AST) -> int:
    if isinstance(node, ast.match_case):
        return node.pattern.lineno
    return min(int(part.lineno) for part in (node, *getattr(node, "decorator_list", ())))  # type: ignore[union-attr]


def is_declaration(node: ast.AST) -> bool:
    """A docstring or a future import: it has to come first, and there is nothing in it to stop at."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def scope_key(node: Definition) -> ScopeKey:
    return node.name, first_line(node)


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements (or of `except` and `case` clauses) directly inside `node`."""
    return (block for name in _BLOCKS if (block := getattr(node, name, None)))


class Outline:
    def __init__(self, scopes: Iterable[Scope]) -> None:
        self.scopes: dict[ScopeKey, Scope] = {}
        self.lambdas: dict[ScopeKey, Scope] = {}  # each has its body as its one statement
        for scope in sorted(scopes, key=lambda s: (s.key[1], s.key != MODULE)):
            (self.lambdas if scope.key[0] == _LAMBDA else self.scopes)[scope.key] = scope
        self._functions = {key[1]: scope for key, scope in self.scopes.items() if scope.is_function}

    @classmethod
    def of_text(cls, text: str) -> "Outline":
        lines = split_lines(text)
        module = Scope(MODULE, len(lines) - (lines[-1] == ""))
        return cls([module, *_fill(module, parse_module(text).body, lines)])

    def candidates(self, line: int) -> Iterator[Target]:
        """What a breakpoint on `line` may mean, best first. Some statements compile to nothing."""
        around = [
            scope
            for scope in self.scopes.values()
            if (scope.key[1] if scope.is_function else scope.header_last + 1) <= line <= scope.last
        ]
        if not around:
            return
        scope = around[-1]
        if line <= scope.header_last:
            yield from self.calls_of(scope.key)
        for statement in scope.statements:
            if statement.first < line <= statement.last:
                for inner in reversed(self.lambdas.values()):
                    if inner.key[1] <= line <= inner.last:
                        yield Target(inner.key, inner.statements[0].first)
            if statement.last >= line:
                # A comment above a `def` means the function, as its `def` line does.
                if (defined := self._functions.get(statement.first)) and defined is not scope:
                    yield from self.calls_of(defined.key)
                yield Target(scope.key, statement.first)

    def calls_of(self, key: ScopeKey) -> Iterator[Target]:
        statements = self.scopes[key].statements if key in self.scopes else []
        return (Target(key, statement.first, once_a_call=statement.loops) for statement in statements)


def _fill(scope: Scope, block: list[ast.stmt], lines: list[str]) -> Iterator[Scope]:
    """Add a block's statements to `scope`, and yield the scopes that they define."""
    for node in block:
        if is_declaration(node):
            continue
        statement = Statement(first_line(node), _header_last(node, lines), isinstance(node, Loop))
        if scope.statements and statement.first <= (shared := scope.statements[-1]).last:
            shared.last, shared.holds_body = max(shared.last, statement.last), True
        else:
            scope.statements.append(statement)
        inner = scope
        if isinstance(node, Definition):
            is_function = not isinstance(node, ast.ClassDef)
            inner = Scope(scope_key(node), node.end_lineno or 0, statement.last, is_function)
            yield inner
        elif any("lambda" in line for line in lines[statement.first - 1 : statement.last]):
            yield from _lambdas(node)
        for nested in blocks(node):
            yield from _fill(inner, nested, lines)


def _lambdas(node: ast.stmt) -> Iterator[Scope]:
    """Those that begin on one line have one key, and so share a scope."""
    bodies: dict[int, Statement] = {}
    for part in _header(node):
        if isinstance(part, ast.Lambda):
            body = bodies.setdefault(part.lineno, Statement(part.body.lineno, 0))
            body.first, body.last = min(body.first, part.body.lineno), max(body.last, part.end_lineno or 0)
    return (Scope((_LAMBDA, line), body.last, statements=[body]) for line, body in bodies.items())


def _header(node: ast.stmt) -> Iterator[ast.AST]:
    """All of a statement but its blocks."""
    own = {id(child) for block in blocks(node) for child in block}
    return (part for child in ast.iter_child_nodes(node) if id(child) not in own for part in ast.walk(child))


def _header_last(node: ast.stmt, lines: list[str]) -> int:
    body = next(blocks(node), None)
    if body is None:
        return node.end_lineno or node.lineno
    last: int = max([getattr(node, "lineno", 0), *(getattr(part, "end_lineno", 0) for part in _header(node))])
    # The tree does not say where a closing `):` stands.
    between = range(last + 1, first_line(body[0]) + 1)
    return max([last, *(n for n in between if lines[n - 1].lstrip().startswith((")", "]", "}")))])
