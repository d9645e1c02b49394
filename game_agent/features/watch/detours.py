"""Where a file gets hold of a function that writes, in a way which no check follows.

Checks know such functions by the name in a call: `setattr(…)`, `list.append(…)`, `map(f, …)`. One that is
named for any other use, or fetched by a string, may come to be called by code that has no checks.
"""

import ast
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ...inspection.attributes import type_name
from .libraries import WRITING_OPERATORS
from .statements import ATTRIBUTE_SETTERS, CALL_LATER, LIST_SETTERS, RAW_SETTERS, How, Names, Sign
from .write_hooks import is_written_in_python

_FETCHERS = ("getattr", "vars", "attrgetter", "methodcaller")
_RUNNERS = (*CALL_LATER, "reduce", "exec", "eval")
_OF_ANYTHING = frozenset((*_FETCHERS, *_RUNNERS, *ATTRIBUTE_SETTERS, *WRITING_OPERATORS))
_HOMES, _HOMES_FOR_LISTS = ("builtins", "operator", "itertools", "functools"), ("heapq", "bisect", "random")
_WRAPPERS = {"ChainMap": "dict", "UserDict": "dict", "UserList": "list"}  # they write to what they hold
_PAST_THE_CLASS = ("__dict__", "__set__", *RAW_SETTERS)
_Import = ast.Import | ast.ImportFrom
_Scope = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Writer = tuple[str, str]  # a function's class and its name; an empty one may be any


class Detour(NamedTuple):
    line: int
    text: str


def writers_with(kinds: dict[Sign, dict[int, type]]) -> set[Writer]:
    """Those that can make a write with one of these signs."""
    writers = {("", name) for name in ("", *_PAST_THE_CLASS)}
    for (how, name), own in kinds.items():
        if how is How.METHOD or how is How.FUNCTION:
            bases = (base for kind in own.values() for base in kind.__mro__ if not is_written_in_python(base))
            writers.update(product(("", *map(type_name, bases)), ("", name, *RAW_SETTERS)))
    return writers | {("object", name) for name in RAW_SETTERS}


def find_detours(tree: ast.Module) -> dict[Writer, Detour]:
    """The first to each."""
    nodes = list(ast.walk(tree))
    finder, found = _Finder(tree, nodes), dict[Writer, Detour]()
    for node in nodes:
        for writer in finder.writers_from(node):
            if writer not in found:
                found[writer] = Detour(vars(node)["lineno"], ast.unparse(node))
    return found


class _Finder:
    def __init__(self, tree: ast.Module, nodes: list[ast.AST]) -> None:
        calls = [node for node in nodes if type(node) is ast.Call]
        self._called = {call.func for call in calls}
        self._entered = {it.value for it in nodes if type(it) is ast.Attribute and it.attr != "__dict__"}
        self._asked_for = {
            it for call in calls if getattr(call.func, "id", "") == "hasattr" for it in call.args
        }
        assigned = {name for node in nodes if type(node) is ast.Global for name in node.names}
        self._unbound = {each for each in _unbound(tree) if each.id not in assigned}
        self._imported: dict[str, Names] = {"__builtins__": ("builtins",)}
        for node in nodes:
            if isinstance(node, _Import):
                module = (node.module or "",) if isinstance(node, ast.ImportFrom) else ()
                self._imported |= {it.asname or it.name: (*module, it.name) for it in node.names}

    def writers_from(self, node: ast.AST) -> Iterable[Writer]:
        if node in self._unbound or (type(node) is ast.Attribute and type(node.ctx) is ast.Load):
            return self._named_by(node)
        if type(node) is ast.Call:
            return self._fetched_by(node)
        if type(node) is ast.Constant and type(node.value) is str and node not in self._asked_for:
            return [("", node.value)] * (node.value in _PAST_THE_CLASS)
        return ()

    def _named_by(self, node: ast.AST) -> Iterator[Writer]:
        *_, home, name = "", "", *self._origin(node)
        if getattr(node, "attr", "") == "__set__":  # a descriptor's
            yield "", "__set__"
        elif name in _WRAPPERS:
            yield _WRAPPERS[name], "__setitem__"
        elif node in self._called:
            if name in _RUNNERS and home in _HOMES and getattr(node, "id", name) != name:
                yield "", ""
        elif not home:  # a module, which gives away all its functions
            if name in (*_HOMES, *_HOMES_FOR_LISTS) and node not in self._entered:
                yield ("", "") if name in _HOMES else ("list", LIST_SETTERS[0])
        elif home in (*_HOMES, *_HOMES_FOR_LISTS):
            if (name in _OF_ANYTHING or name in LIST_SETTERS) and node not in self._entered:
                yield ("list", name) if name in LIST_SETTERS else ("", "")
        elif isinstance(node, ast.Attribute):
            yield _class_named(home), "" if name == "__dict__" else name

    def _fetched_by(self, call: ast.Call) -> Iterator[Writer]:
        """What an object's own methods do is left to the checks on that object."""
        owner, arguments = "", call.args
        if (fetcher := ("", *self._origin(call.func))[-1]) not in _FETCHERS or not arguments:
            return
        if fetcher in ("getattr", "vars"):
            if not (origin := self._origin(arguments[0])):
                return
            owner, arguments = _class_named(origin[-1]), arguments[1:]
        for argument in (arguments if fetcher == "attrgetter" else arguments[:1]) or [call]:
            text = argument.value if isinstance(argument, ast.Constant) else ""
            yield owner, str(text).rpartition(".")[2]

    def _origin(self, node: ast.AST) -> Names:
        """As in `heapq.heappush`, whatever the file calls it. Empty for what the file has made itself."""
        match node:
            case ast.Name(name) if node in self._unbound:
                return self._imported.get(name, ("builtins", name))
            case ast.Attribute(_, "__builtins__"):
                return ("builtins",)
            case ast.Attribute(value, "__class__") | ast.Call(ast.Name("type"), [value]):
                return () if getattr(value, "id", "") == "self" else ("", "type()")
            case ast.Attribute(value, name) if origin := self._origin(value):
                return *origin, name
        return ()


def _class_named(name: str) -> str:
    return "" if name == "type()" else name


def _unbound(scope: ast.AST) -> Iterator[ast.Name]:
    """The names that it reads and binds at most by an import, as many a game binds `map`."""
    reads, bound, waiting = list[ast.Name](), set[object](), list(ast.iter_child_nodes(scope))
    while waiting:
        match node := waiting.pop():
            case ast.Name(_, ast.Load()):
                reads.append(node)
            case ast.Name(name) | ast.arg(name):
                bound.add(name)
            case _ if isinstance(node, _Scope):
                bound.add(getattr(node, "name", None))
                reads += _unbound(node)
            case _:
                waiting += ast.iter_child_nodes(node)
    if isinstance(scope, ast.ClassDef):  # its methods do not see its names
        bound.clear()
    return (each for each in reads if each.id not in bound)
