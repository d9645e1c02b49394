"""By which names the game may call code that takes no check. Only such calls have their arguments checked."""

import ast
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ...breakpoints.triggers import Check
from ...engines.registry import engines
from ...inspection.attributes import is_a, module_of
from ...runtime.cpython.namespaces import real_namespace
from .libraries import WRITERS, is_harmless_call, is_harmless_module, is_roaming_module


@dataclass(frozen=True)
class Callee(Check):
    """Among the checks of a scope, it asks for those on the arguments of calls by this name."""

    name: str


class Suspects(NamedTuple):
    names: set[str]  # the empty one is that of a call such as `handlers[0](…)`
    has_libraries: bool


class FileNames:
    """Whatever is assigned may come to mean any function."""

    def __init__(self, used: set[str]) -> None:
        self.used = used  # among which are the modules that it imports
        self.assigned: set[str] = set()  # attributes and globals, which any file can call
        self.variables: set[str] = set()  # of its functions

    def read(self, tree: ast.AST) -> None:
        waiting = [(tree, self.assigned)]
        while waiting:
            node, own = waiting.pop()
            match node:
                case ast.Name(name, ast.Store()) | ast.arg(name) | ast.alias(_, str(name)):
                    own.add(name)
                case ast.Attribute(_, name, ast.Store()) | ast.keyword(str(name)):
                    self.assigned.add(name)
                case ast.Call(ast.Name(called) | ast.Attribute(_, called), [ast.Constant(str(name)), *_]):
                    if called in ("import_module", "__import__"):
                        self.used.add(name)
                case ast.Global(names):
                    self.assigned.update(names)
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                    own = self.variables
                case ast.ClassDef():
                    own = self.assigned
            waiting += ((child, own) for child in ast.iter_child_nodes(node))


class Callees:
    def __init__(self) -> None:
        self.last = Suspects(set(), False)
        self.libraries: list[str] = []  # that the game uses, and that may go looking for objects to write to
        self._packages: set[str] = set()
        self._modules_loaded = 0
        self._stamp: object = None
        self._by_module: dict[str, tuple[int, set[str]]] = {}  # with the size of its namespace

    @property
    def are_stale(self) -> bool:
        return self._modules_loaded not in (0, len(sys.modules))

    def meet(self, module: str) -> bool:
        """Whether it is a library's that may go looking for objects."""
        if not is_roaming_module(module):
            return False
        self.libraries = sorted({*self.libraries, module.partition(".")[0]})
        return True

    def suspects(self, files: Collection[FileNames]) -> Suspects:
        self._modules_loaded = len(sys.modules) if files else 0
        own = list(map(vars, engines.services.game_modules.modules())) if files else []
        if self._stamp != (stamp := (self._modules_loaded, list(files), list(map(len, own)))):
            self._stamp = stamp
            named = chain(*(file.used for file in files), *map(_modules_behind, own))
            self._packages = packages = {name.partition(".")[0] for name in named}
            modules = dict(self._of_libraries(packages))
            names = {"", "getattr", *WRITERS}.union(
                *(file.assigned for file in files), *map(_foreign_names, own), *modules.values()
            )
            libraries = [name for name, own in modules.items() if own and self.meet(name)]
            self.last = Suspects(names, bool(libraries))
        return self.last

    def awaits(self, module: str) -> bool:
        """Whether the game names that library, whose functions are not known yet."""
        is_named = module.partition(".")[0] in self._packages
        return is_named and module not in self._by_module and not is_harmless_module(module)

    def unchanged_by(self, file: FileNames) -> Suspects | None:
        """The last suspects, unless that file would add to them."""
        packages = {name.partition(".")[0] for name in file.used} - self._packages
        brings_library = any(name in sys.modules and not is_harmless_module(name) for name in packages)
        is_known = self._modules_loaded and not self.are_stale and file.assigned <= self.last.names
        return self.last if is_known and not brings_library else None

    def _of_libraries(self, packages: set[str]) -> Iterator[tuple[str, set[str]]]:
        for name, module in sys.modules.copy().items():
            if is_a(module, ModuleType) and name.partition(".")[0] in packages:
                if not is_harmless_module(name):
                    namespace = object.__getattribute__(module, "__dict__")  # a lazy one would load
                    if self._by_module.get(name, (None,))[0] != len(namespace):
                        self._by_module[name] = len(namespace), _foreign_names(namespace)
                    yield name, self._by_module[name][1]


def _modules_behind(namespace: dict[str, Any]) -> Iterator[str]:
    """An engine may put its names there itself, and a module may be imported by a string."""
    for value in namespace.copy().values():
        if type(value) is ModuleType:
            yield str(vars(value).get("__name__"))
        elif is_a(value, type):
            yield str(module_of(value))
        elif type(value) is FunctionType:
            yield str(value.__globals__.get("__name__"))


def _foreign_names(namespace: dict[str, Any]) -> set[str]:
    """Of its functions and classes that may write to an argument, and of those classes' methods."""
    names = set()
    for name, value in namespace.copy().items():
        if callable(value) and not is_harmless_call(value):
            names.add(name)
            for base in value.__mro__[:-1] if is_a(value, type) else ():
                if not is_harmless_module(module_of(base)):
                    names.update(list(real_namespace(base)))
    return names
