"""The part of a reload that changes a function's defaults and docstring, which its code does not hold."""

import ast
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType

from ....breakpoints.lines import first_line
from ....breakpoints.syntax import compile_tree
from ...inspection.evaluate import enclosing_class, mangle
from ...runtime.errors import describe_error
from .closures import class_of
from .outline_diff import Function, dump, names_in
from .transaction import CannotReload, Transaction


class Signature:
    """A default whose text is as before keeps its value, which may be the game's state."""

    def __init__(
        self, function: FunctionType, old: Function, new: Function, transaction: Transaction
    ) -> None:
        """While the function still has its old code."""
        code: CodeType = function.__code__
        self._function, self._old, self._new, self._transaction = function, old, new, transaction
        self._owner, self._is_nested = enclosing_class(code), "<locals>" in code.co_qualname
        self._nodes, before = _defaults(new), _defaults(old)
        positional = code.co_varnames[: code.co_argcount]
        values = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        values |= function.__kwdefaults__ or {}
        self._values = {
            name: values[key]
            for name, node in self._nodes.items()
            if (key := mangle(name, self._owner)) in values
            and name in before
            and dump([before[name]]) == dump([node])
        }
        self._is_due = dump([old.args]) != dump([new.args])

    @property
    def is_possible(self) -> bool:
        """A nested function's new default may use variables of a call that is over."""
        missing = (node for name, node in self._nodes.items() if name not in self._values)
        return not (self._is_nested and self._is_due and any(map(names_in, missing)))

    def try_early(self) -> None:
        """An assignment that runs again may call the function."""
        if ast.get_docstring(self._old) != ast.get_docstring(self._new):
            function = self._function
            self._set("__doc__", FunctionType(function.__code__, {}, closure=function.__closure__).__doc__)
        with suppress(CannotReload):  # it may name something that is yet to be assigned
            self.update(set())

    def update(self, reassigned: set[str]) -> None:
        for name, node in self._nodes.items():
            if not self._is_nested and names_in(node) & reassigned:
                self._values.pop(name, None)
                self._is_due = True
        if not self._is_due:
            return
        for name, node in self._nodes.items():
            if name not in self._values:
                self._values[name] = self._evaluate(node)
        keywords = [each.arg for each in self._new.args.kwonlyargs if each.arg in self._nodes]
        positional = tuple(self._values[name] for name in self._nodes if name not in keywords)
        self._set("__defaults__", positional or None)
        self._set(
            "__kwdefaults__", {mangle(name, self._owner): self._values[name] for name in keywords} or None
        )
        self._is_due = False

    def _set(self, name: str, value: object) -> None:
        self._transaction.on_undo(partial(setattr, self._function, name, getattr(self._function, name)))
        setattr(self._function, name, value)

    def _evaluate(self, node: ast.expr) -> object:
        owner = class_of(self._function)
        try:
            code = compile_tree(ast.Expression(node), "eval")
            return eval(code, self._function.__globals__, dict(vars(owner)) if owner else {})
        except Exception as error:
            raise CannotReload(first_line(node), describe_error(error)) from error


def _defaults(node: Function) -> dict[str, ast.expr]:
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {argument.arg: value for argument, value in pairs if value}
