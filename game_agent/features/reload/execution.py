"""Running one statement of the new text in a live module or class, so that it can be taken back."""

import ast
from contextlib import suppress
from functools import partial
from types import CodeType
from typing import Any

from ....breakpoints.lines import first_line
from ....breakpoints.syntax import compile_tree
from ...inspection.attributes import MISSING
from ...runtime.errors import describe_error
from ...tracing.script import nested_codes, scope_of, walk_codes
from .classes import set_member
from .lambdas import by_scope
from .outline_diff import Diff
from .transaction import CannotReload, Transaction

_MADE_BY_A_CLASS_BODY = (
    *("__module__", "__qualname__", "__firstlineno__", "__static_attributes__"),
    *("__classcell__", "__classdictcell__"),
)


class Executor:
    """For one module's namespace. `classes` are those around a statement, outermost first."""

    def __init__(self, module: dict[str, Any], diff: Diff, transaction: Transaction) -> None:
        self.module = module
        self.rebound: dict[str, object] = {}  # the module's names that changed, each with its old value
        self.reassigned: set[str] = set()  # those of classes too
        self._transaction = transaction
        self._futures = [
            n for n in diff.tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"
        ]
        self._codes = by_scope(walk_codes([diff.root]))

    def space(self, classes: list[type]) -> Any:
        return vars(classes[-1]) if classes else self.module

    def holds(self, test: ast.expr, classes: list[type]) -> bool:
        try:
            return bool(eval(compile_tree(ast.Expression(test), "eval"), self.module, self.space(classes)))
        except Exception as error:
            raise CannotReload(test.lineno, describe_error(error)) from error

    def run(self, node: ast.stmt, classes: list[type]) -> None:
        if isinstance(node, ast.AnnAssign) and node.value:  # its annotation would replace all the others
            node = ast.copy_location(ast.Assign([node.target], node.value), node)
        self._keep_targets(node)
        before = dict(self.space(classes))
        before |= {each.__name__: each for kind in classes for each in vars(kind).get("__type_params__", ())}
        after = dict(before) if classes else self.module
        try:
            exec(self._compile(node, classes), self.module, after)
        except (Exception, SystemExit) as error:
            raise CannotReload(first_line(node), describe_error(error)) from error
        finally:
            names = [name for name, value in list(after.items()) if before.get(name, MISSING) is not value]
            if not classes:  # it has run in the module itself
                self._transaction.on_undo(partial(_restore, self.module, before, names))
        if classes and (cell := after.get("__classcell__")):
            cell.cell_contents = classes[-1]
        for name in names:
            self.reassigned.add(name)
            if not classes:
                self.rebound.setdefault(name, before.get(name, MISSING))
            elif name not in _MADE_BY_A_CLASS_BODY and not name.startswith("__annotat"):
                set_member(classes[-1], name, after[name], self._transaction)

    def _keep_targets(self, node: ast.stmt) -> None:
        """`Player.speed = 3` and `CONFIG["x"] = 1` change objects, not names."""
        if not isinstance(node, ast.Assign):
            return
        for target in node.targets:
            if isinstance(target, ast.Attribute | ast.Subscript):
                text, old = ast.unparse(target), {}
                with suppress(Exception):
                    old["__before__"] = eval(text, self.module)
                undo = f"{text} = __before__" if old else f"del {text}"
                self._transaction.on_undo(partial(exec, undo, self.module, old))

    def _compile(self, node: ast.stmt, classes: list[type]) -> CodeType:
        """InAgent the same classes, for `super()` and private names, and with the new script's functions."""
        for kind in reversed(classes):
            shell: Any = ast.parse("class _: pass").body[0]
            shell.name, shell.body = kind.__name__, [node]
            node = shell
        code = compile_tree(ast.Module([*self._futures, node], []))
        for _ in classes:
            code = nested_codes(code)[0]
        return code.replace(
            co_consts=tuple(self._twin(each) if type(each) is CodeType else each for each in code.co_consts)
        )

    def _twin(self, code: CodeType) -> CodeType:
        twins = self._codes[scope_of(code)]
        alike = (
            it for it in twins if len(twins) == 1 or list(it.co_positions()) == list(code.co_positions())
        )
        return next((twin for twin in alike if twin.co_freevars == code.co_freevars), code)


def _restore(module: dict[str, Any], before: dict[str, Any], names: list[str]) -> None:
    for name in names:
        if name in before:
            module[name] = before[name]
        else:
            module.pop(name, None)
