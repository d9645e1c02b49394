"""A module's or a class's body as a flat list of steps, each with the branches that lead to it."""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from ....breakpoints.lines import Definition
from ....breakpoints.syntax import compile_tree
from ...inspection.attributes import MISSING
from .namespace import Namespace
from .outline_diff import Diff
from .plain import plain_value
from .trees import Import, assign, brief, evaluated, names_bound, names_read, path_of, runs_code


@dataclass(frozen=True)
class Branch:
    owner: ast.If | ast.Try
    block: str  # "body", "orelse" or "handlers"
    index: int = 0  # of the statement in a `try`'s body, or of the handler


@dataclass(eq=False)
class Step:
    node: ast.stmt
    branches: tuple[Branch, ...]
    diff: Diff

    @property
    def top(self) -> ast.stmt:
        return self.branches[0].owner if self.branches else self.node

    @cached_property
    def text(self) -> str:
        return self.diff.dump(self.node)

    @cached_property
    def tests(self) -> list[ast.expr]:
        return [each.owner.test for each in self.branches if isinstance(each.owner, ast.If)]

    @cached_property
    def full_text(self) -> str:
        return f"{self.text}{[each.block for each in self.branches]}{self.diff.dump(self.tests)}"

    @cached_property
    def binds(self) -> set[str]:
        return {self.node.name} if isinstance(self.node, Definition) else names_bound(self.node)

    @cached_property
    def builds(self) -> str:
        """The `x` of `x.append(1)`, `x[1] = 2` or `x.y += 3`."""
        match self.node:
            case ast.Expr(ast.Call(part)) | ast.Assign([part]) | ast.AugAssign(part) | ast.Delete([part]):
                owner: ast.expr = part
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                if isinstance(owner, ast.Name) and owner is not part:
                    return owner.id
        return ""

    def is_taken(self, names: Namespace) -> bool | None:
        """Whether a run comes to it. None if only running the game's code again could tell."""
        answer: bool | None = True
        for branch in self.branches:
            if (leads := _leads_here(branch, names)) is False:
                return False
            answer = answer and leads
        return answer


def steps_of(block: list[ast.stmt], diff: Diff, branches: tuple[Branch, ...] = ()) -> Iterator[Step]:
    for node in block:
        if isinstance(node, ast.If):
            yield from steps_of(node.body, diff, (*branches, Branch(node, "body")))
        elif isinstance(node, ast.Try):
            for index, each in enumerate(node.body):
                yield from steps_of([each], diff, (*branches, Branch(node, "body", index)))
            for index, handler in enumerate(node.handlers):
                yield from steps_of(handler.body, diff, (*branches, Branch(node, "handlers", index)))
        else:
            yield from (Step(part, branches, diff) for part in _parts(node))
            continue
        yield from steps_of(node.orelse, diff, (*branches, Branch(node, "orelse")))
        yield from steps_of(getattr(node, "finalbody", []), diff, branches)


def _parts(node: ast.stmt) -> Iterator[ast.stmt]:
    """One for each name where that means the same, so that an edit to one leaves the others alone."""
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            pass
        case ast.AnnAssign(target, value=ast.expr() as value):
            yield assign(target, value, node)
        case ast.Assign([ast.Tuple(targets) | ast.List(targets)], ast.Tuple(values) | ast.List(values)) if (
            len(targets) == len(values)
            and not any(isinstance(each, ast.Starred) for each in (*targets, *values))
            and names_bound(node).isdisjoint(names_read(node))
        ):
            for each, item in zip(targets, values, strict=True):
                yield from _parts(assign(each, item, node))
        case ast.Assign([ast.Name() as first, *others], ast.List() | ast.Dict() | ast.Set()) if others:
            yield assign(first, node.value, node)
            same = ast.copy_location(ast.Name(first.id, ast.Load()), first)
            yield from (assign(each, same, node) for each in others)
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            for alias in aliases:
                part = copy(node)
                part.names = [alias]
                yield part
        case _:
            yield node


def _leads_here(branch: Branch, names: Namespace) -> bool | None:
    owner = branch.owner
    if isinstance(owner, ast.If):
        holds = _holds(owner.test, names)
        return None if holds is None else holds == (branch.block == "body")
    if branch.block == "body":
        return not any(_fails(each, names) for each in owner.body[: branch.index + 1])
    failures = [_fails(each, names) for each in owner.body]
    if True not in failures:
        return None if None in failures else branch.block == "orelse"
    if branch.block == "orelse":
        return False
    return True if len(owner.handlers) == 1 else None


def _holds(test: ast.expr, names: Namespace) -> bool | None:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return None if (holds := _holds(test.operand, names)) is None else not holds
    if (value := plain_value(test, names)) is not MISSING:
        return bool(value)
    if any(isinstance(each, ast.Call | ast.NamedExpr) for each in evaluated(test)):
        return None
    try:  # a test that calls nothing is harmless a second time
        own = {name: names.find((name,)).value for name in names_read(test)}
        own = {name: value for name, value in own.items() if value is not MISSING}
        return bool(eval(compile_tree(ast.Expression(test), "eval"), own))
    except Exception:
        return None


def _fails(node: ast.stmt, names: Namespace) -> bool | None:
    """For a statement in a `try`. An import can be tried again."""
    if isinstance(node, Import):
        if runs_code(node):
            names.transaction.will_run(node.lineno, brief(node))
        try:
            exec(compile_tree(ast.Module([node], [])), dict(names.module))
        except Exception:
            return True
        return False
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        is_safe = path_of(node.value) and names.find(path_of(node.value)).value is not MISSING
        return False if is_safe or plain_value(node.value, names) is not MISSING else None
    return False if isinstance(node, Definition | ast.Pass) else None
