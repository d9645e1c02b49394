"""Reading a live module or class as it is, or as it was before the reload. None of the game's code runs."""

import ast
import builtins
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any

from ...inspection.attributes import MISSING, is_a
from ...inspection.evaluate import mangle
from ...tracing.script import walk_codes
from .classes import member
from .transaction import Transaction
from .trees import Path, evaluated, names_bound, path_of, paths_read
from .wrappers import functions_in, wrapped_by


@dataclass(frozen=True)
class Lookup:
    value: Any
    path: Path  # as far as it led through modules and classes
    has_changed: bool


@dataclass(frozen=True)
class Namespace:
    """A module's top level, or a class's body."""

    transaction: Transaction
    module: dict[str, Any]
    classes: tuple[type, ...] = ()  # outermost first
    is_past: bool = False

    @property
    def past(self) -> "Namespace":
        return replace(self, is_past=True)

    @property
    def outside(self) -> "Namespace":
        """As a method sees it."""
        return replace(self, classes=())

    @property
    def space(self) -> Any:
        return self.classes[-1] if self.classes else self.module

    def inside(self, kind: type) -> "Namespace":
        return replace(self, classes=(*self.classes, kind))

    def key(self, name: str) -> str:
        return mangle(name, self.classes[-1].__name__ if self.classes else "")

    def dotted(self, name: str) -> str:
        return ".".join([*(kind.__name__ for kind in self.classes), name])

    def own(self, name: str) -> Any:
        return self._first([self.space], self.key(name))[0]

    def find(self, path: Path) -> Lookup:
        value, has_changed = self._first([self.space, self.module, vars(builtins)], self.key(path[0]))
        length = 1
        while length < len(path) and is_a(value, (ModuleType, type)):
            spaces = list(value.__mro__) if is_a(value, type) else [vars(value)]
            value, is_new = self._first(spaces, self.key(path[length]))
            length, has_changed = length + 1, has_changed or is_new
        return Lookup(value, path[:length], has_changed)

    def _first(self, spaces: list[Any], key: str) -> tuple[Any, bool]:
        has_changed = False
        for space in spaces:
            before = self.transaction.before(space)
            has_changed |= key in before
            value = space.get(key, MISSING) if type(space) is dict else member(space, key)
            if (value := before.get(key, value) if self.is_past else value) is not MISSING:
                return value, has_changed
        return MISSING, has_changed

    def changed_input(self, node: ast.AST) -> str:
        """A name that it reads and that has a new value, or a function that it calls and that has changed."""
        for path in sorted(paths_read(node)):
            # In a class, `speed = speed` reads the module's.
            is_outer = self.classes and isinstance(node, ast.Assign) and path[0] in names_bound(node)
            if (found := (self.outside if is_outer else self).find(path)).has_changed:
                return ".".join(found.path)
        for each in evaluated(node):
            if isinstance(each, ast.Call) and (path := path_of(each.func)):
                if (found := self.find(path)).path == path and self.acts_anew(found.value):
                    return ".".join(path)
        return ""

    def acts_anew(self, callee: object) -> bool:
        """Whether it has changed, or a function or a global that it uses has."""
        waiting, seen = _functions_of(callee), set[FunctionType]()
        while waiting:
            if (function := waiting.pop()) in self.transaction.functions:
                return True
            module = function.__globals__
            if function in seen or not self.transaction.is_games(module):
                continue
            seen.add(function)
            names = {name for code in walk_codes([function.__code__]) for name in code.co_names}
            owners = [value for name in names if is_a(value := module.get(name), (ModuleType, type))]
            for space in (module, *(it if is_a(it, type) else vars(it) for it in owners)):
                if not names.isdisjoint(self.transaction.before(space)):
                    return True
                waiting += [it for name in names for it in _functions_of(self._first([space], name)[0])]
        return False


def _functions_of(value: object) -> list[FunctionType]:
    return functions_in(value) or functions_in(wrapped_by(value))
