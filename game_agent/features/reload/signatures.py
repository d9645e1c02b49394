"""The part of a reload that changes what code does not hold: defaults, docstring, annotations."""

import __future__

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType

from ....breakpoints.lines import first_line
from ....breakpoints.syntax import compile_tree
from ...inspection.evaluate import enclosing_class, mangle
from ...runtime.errors import describe_error
from .closures import class_of
from .transaction import CannotReload, Transaction
from .trees import Def, Function, annotate_alike, annotations, brief, defaults, dump, names_read, runs_code


class Signature:
    """A default whose text is as before keeps its value, which may be the game's state."""

    def __init__(
        self, function: FunctionType, old: Function, new: Function, transaction: Transaction
    ) -> None:
        """While the function still has its old code."""
        code: CodeType = function.__code__
        self._function, self._old, self._new, self._transaction = function, old, new, transaction
        self._owner = enclosing_class(code)
        self._nodes, before = defaults(new), defaults(old)
        positional = code.co_varnames[: code.co_argcount]
        values = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        values |= function.__kwdefaults__ or {}
        self._values = {
            name: values[key]
            for name, node in self._nodes.items()
            if (key := mangle(name, self._owner)) in values
            and name in before
            and dump(before[name]) == dump(node)
        }
        self._is_due = dump(old.args) != dump(new.args) or not annotate_alike(old, new)

    @property
    def differs(self) -> bool:
        return self._is_due or self._has_new_docstring

    @property
    def _has_new_docstring(self) -> bool:
        old, new = (isinstance(it, Def) and ast.get_docstring(it) for it in (self._old, self._new))
        return old != new

    @property
    def needs_names(self) -> bool:
        """Whether a new default reads any. They may be those of a call or a loop that is over."""
        missing = (node for name, node in self._nodes.items() if name not in self._values)
        return self._is_due and any(map(names_read, missing))

    def try_early(self) -> None:
        """An assignment that runs again may call the function."""
        if self._has_new_docstring:
            function = self._function
            self._set("__doc__", FunctionType(function.__code__, {}, closure=function.__closure__).__doc__)
        with suppress(CannotReload):  # it may name something that is yet to be assigned
            self.update()

    def update(self, is_stale: Callable[[ast.expr], bool] = lambda _: False) -> None:
        for name, node in self._nodes.items():
            if is_stale(node):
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
        if not annotate_alike(self._old, self._new):
            self._set_annotations()
        self._is_due = False

    def _set_annotations(self) -> None:
        """One that cannot be evaluated becomes its text."""
        function, values = self._function, dict[str, object]()
        for name, node in annotations(self._new).items():
            values[name] = ast.unparse(node)
            if not function.__code__.co_flags & __future__.annotations.compiler_flag:
                with suppress(CannotReload):
                    values[name] = self._evaluate(node)
        kept = "__annotate__" if getattr(function, "__annotate__", None) else "__annotations__"
        self._transaction.on_undo(partial(setattr, function, kept, getattr(function, kept)))
        function.__annotations__ = values

    def _set(self, name: str, value: object) -> None:
        self._transaction.on_undo(partial(setattr, self._function, name, getattr(self._function, name)))
        setattr(self._function, name, value)

    def _evaluate(self, node: ast.expr) -> object:
        owner = class_of(self._function)
        if runs_code(node):
            self._transaction.will_run(node.lineno, brief(node))
        try:
            code = compile_tree(ast.Expression(node), "eval")
            return eval(code, self._function.__globals__, dict(vars(owner)) if owner else {})
        except Exception as error:
            raise CannotReload(first_line(node), describe_error(error)) from error


class Signatures:
    """Those of one reload."""

    def __init__(self, transaction: Transaction) -> None:
        self.by_function: dict[FunctionType, Signature] = {}
        self.changed: set[Function] = set()  # the new nodes whose code or parameters differ
        self._transaction = transaction

    def refresh(self, function: FunctionType, node: Function, is_stale: Callable[[ast.expr], bool]) -> None:
        if function not in self.by_function:
            self.by_function[function] = Signature(function, node, node, self._transaction)
        self.by_function[function].update(is_stale)
        self._transaction.note_changed(function)
