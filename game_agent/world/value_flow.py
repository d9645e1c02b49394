"""Where values go in the game's source, as a graph of expressions and variables.

No types are known, so every attribute, global and function of one name is one item, which is that name. A
function stands for what it returns, and a collection for its members. Whatever is not understood has no
edge, which `intervals` takes as doubt.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import Any, Protocol

from ...breakpoints.syntax import parse_module

Item = Hashable  # an expression; a name; or a function and the name of its local
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

DATETIME_NOW = "datetime.datetime.now"
CALENDAR_CLOCKS = ("time.time", "time.time_ns", DATETIME_NOW)
_OTHER_FORMS = ("datetime.datetime.fromtimestamp", "time.mktime", "calendar.timegm")  # of the same moment
_CONVERSIONS = ("int", "float", "round", "list", "tuple", "sorted", "reversed")
_COLLECTIONS = ("dict", "list", "set", "deque", "defaultdict")
_PUTS, _TAKES = ("append", "appendleft", "add"), ("get", "pop", "popleft", "values", "copy", "clear")
_SAVERS = ("dump", "dumps", "vars", "asdict", "astuple", "encode", "save", "send", "put")
_LOOKUPS = ("getattr", "setattr", "attrgetter")


class Source(Protocol):
    path: str

    @property
    def name(self) -> str: ...
    @property
    def text(self) -> str | None: ...


class Flow:
    def __init__(self, sources: Iterable[Source], clocks: Collection[str] = CALENDAR_CLOCKS) -> None:
        self.clocks = clocks
        self.targets: dict[Item, list[Item]] = defaultdict(list)
        self.origins: dict[Item, list[Item]] = defaultdict(list)
        self.readings: dict[ast.expr, str] = {}  # each mention of one of those
        self.differences: list[ast.BinOp] = []
        self.pairs: list[tuple[ast.expr, ast.expr, ast.expr]] = []  # subtracted or compared, and by what
        self.understood: set[Item] = set()  # in such a pair, or only tested, counted or dropped
        self.source_of: dict[Item, Source] = {}
        self.parts: dict[Item, list[Item]] = defaultdict(list)  # what is saved along with each
        self.saves: list[ast.expr] = []  # objects that are taken whole
        self.strings: dict[str, ast.expr] = {}
        self.has_lookups = False  # of attributes, by a string
        self.calls: list[tuple[str, ast.Call]] = []  # of what may be the game's own functions
        self.signatures: dict[str, list[tuple[list[Item], dict[str, Item]]]] = defaultdict(list)
        sources = list(sources)
        own_modules = {part for each in sources for part in re.split(r"[/\\.]", each.path)}
        own_modules -= sys.stdlib_module_names - {each.name.removesuffix(".py") for each in sources}
        for source in sources:
            tree = parse_module(source.text or "")
            _Reader(self, source, tree, own_modules).visit(tree)
        for name, call in self.calls:
            self._pass_arguments(name, call)

    def add(self, origin: Item, target: Item) -> None:
        self.targets[origin].append(target)
        self.origins[target].append(origin)

    def _pass_arguments(self, name: str, call: ast.Call) -> None:
        if _may_be_timestamp(call) and isinstance(call.func, ast.Attribute):
            is_of_a_reading = getattr(call.func.value, "func", None) in self.readings
            self.add(call.func if name in self.signatures and not is_of_a_reading else call.func.value, call)
            self.understood.add(call.func)
        if name in _SAVERS and name not in self.signatures:
            self.saves += call.args
        if any(isinstance(each, ast.Starred) for each in call.args):
            return
        is_unbound = isinstance(call.func, ast.Attribute) and _name_of(call.func.value)[:1].isupper()
        skipped = is_unbound and [*map(_name_of, call.args[:1])] == ["self"]
        for in_order, by_name in self.signatures.get(name, ()):
            for argument, parameter in zip(call.args[skipped:], in_order, strict=False):
                self.add(argument, parameter)
            for keyword in call.keywords:
                if keyword.arg in by_name:
                    self.add(keyword.value, by_name[keyword.arg])

    def saved(self) -> dict[Item, ast.expr]:
        """What may be read with no mention of its name, and where."""
        found: dict[Item, ast.expr] = {**self.strings} if self.has_lookups else {}  # type: ignore[dict-item]
        seen = set()
        waiting: list[tuple[Item, ast.expr]] = [(each, each) for each in self.saves]
        while waiting:
            item, save = waiting.pop()
            if item not in seen:
                seen.add(item)
                found[item] = save
                waiting += [(each, save) for each in (*self.origins.get(item, ()), *self.parts.get(item, ()))]
        return found

    def locate(self, item: Any) -> tuple[Source, int]:
        """A variable is where it gets its value."""
        item = item if item in self.source_of else self.origins[item][0]
        return self.source_of[item], item.lineno


def is_blank(item: Item, most: float = 1e6) -> bool:
    """Whether it is what a variable holds before its first reading: None, a small number, or no members."""
    match item:
        case ast.Constant(value):
            return value is None or (isinstance(value, int | float) and value <= most)
        case ast.UnaryOp(ast.USub(), operand):
            return is_blank(operand, most and float("inf")) or bool(most and _name_of(operand).isupper())
        case ast.List([]) | ast.Dict([]) | ast.Attribute(attr="inf"):
            return True
        case ast.Call(function, [ast.Constant("inf" | "-inf")]):
            return _name_of(function) == "float"
        case ast.Call(function, [] | [ast.Name("float" | "int" | "list")]):
            return _name_of(function) in _COLLECTIONS
        case ast.Call(function, [], [ast.keyword("default" | "default_factory", value)]):
            return _name_of(function) == "field" and (is_blank(value) or _name_of(value) in _COLLECTIONS)
    return False


def _may_be_timestamp(call: ast.Call) -> bool:
    """A `datetime`'s, unless the game has a method of that name."""
    return isinstance(call.func, ast.Attribute) and call.func.attr == "timestamp" and not call.args


def _name_of(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


class _Reader(ast.NodeVisitor):
    """Adds one file to a flow."""

    def __init__(self, flow: Flow, source: Source, tree: ast.Module, own_modules: set[str]) -> None:
        self._flow, self._source = flow, source
        self._functions: list[tuple[_Function, set[str]]] = []  # around this place, each with its locals
        self._class: ast.ClassDef | None = None
        self._stored: set[ast.expr] = set()  # targets whose value is known
        self._libraries: dict[str, str] = {"time": "time"}  # the full name of each imported one
        for node in ast.walk(tree):
            if isinstance(node, ast.expr | ast.alias):
                flow.source_of[node] = source
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node, own_modules)

    def _note_import(self, node: ast.Import | ast.ImportFrom, own_modules: set[str]) -> None:
        for alias in node.names:
            path = alias.name if isinstance(node, ast.Import) else f"{node.module}.{alias.name}"
            if path == "time.*":
                self._libraries |= {it[5:]: it for it in self._flow.clocks if it.startswith("time.")}
            elif path == "datetime.*":
                self._libraries["datetime"] = "datetime.datetime"
            elif not getattr(node, "level", 0) and path.partition(".")[0] not in own_modules:
                self._libraries[alias.asname or alias.name.partition(".")[0]] = path
            elif alias.asname:
                self._flow.add(alias.name, alias)
                self._flow.add(alias, alias.asname)

    # Variables.

    def _library_path(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return (base := self._library_path(node.value)) and f"{base}.{node.attr}"
        is_global = isinstance(node, ast.Name) and self._variable(node) == node.id
        return self._libraries.get(_name_of(node), "") if is_global else ""

    def _variable(self, node: ast.expr) -> Item:
        while isinstance(node, ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name):
            for function, names in reversed(self._functions):
                if node.id in names:
                    return function, node.id
        return _name_of(node) or node

    def visit_Name(self, node: ast.Name | ast.Attribute) -> None:
        flow, variable = self._flow, self._variable(node)
        if isinstance(node.ctx, ast.Store):
            if node not in self._stored:
                flow.add(node, variable)
            if self._class and isinstance(variable, str):
                flow.parts[self._class.name].append(variable)
        elif isinstance(node.ctx, ast.Load):
            if not (path := self._library_path(node)):
                flow.add(variable, node)
            elif path in flow.clocks:
                flow.readings[node] = path

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if node.attr in ("__dict__", "model_dump", "model_dump_json", "_asdict"):
            self._flow.saves.append(node.value)
        if isinstance(node.value, ast.Call) and self._library_path(node.value.func) == "os.times":
            self._flow.add(node.value, node)
        self.visit_Name(node)
        self.visit(node.value)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        if isinstance(node.ctx, ast.Load):
            self._flow.add(node.value, node)
        else:
            self._flow.understood.add(node.value)
            if isinstance(node.ctx, ast.Store) and node not in self._stored:
                self._flow.add(node, self._variable(node))
        self.generic_visit(node)

    def _store(self, value: ast.expr, target: ast.expr) -> None:
        if not isinstance(target, ast.Tuple | ast.List):
            self._stored.add(target)
            self._flow.add(value, self._variable(target))
        elif isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
            self._stored.add(value)
            for each in zip(value.elts, target.elts, strict=True):
                self._store(*each)

    # Everything that needs no more than edges.

    def generic_visit(self, node: ast.AST) -> None:
        flow, passed = self._flow, []
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._store(value, target)
            case ast.AnnAssign(target, _, None):
                self._stored.add(target)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.For(target, value):
                self._store(value, target)
            case ast.comprehension(target, value, tests):
                self._store(value, target)
                self._test(*tests)
            case ast.NamedExpr(target, value):
                self._store(value, target)
                passed = [value]
            case ast.AugAssign(target, ast.Add() | ast.Sub()):
                self._stored.add(target)  # an offset, unless the value is a moment, which then has no edge
            case ast.Return(ast.expr() as value) if self._functions:
                flow.add(value, getattr(self._functions[-1][0], "name", ""))
            case ast.Expr(test) | ast.If(test) | ast.While(test) | ast.Assert(test):
                self._test(test)
            case ast.UnaryOp(ast.Not(), test):
                self._test(test)
            case ast.IfExp(test, body, orelse):
                self._test(test)
                passed = [body, orelse]
            case ast.BoolOp(_, values) if node not in flow.understood:
                passed = values
            case ast.List(values, ast.Load()) | ast.Tuple(values, ast.Load()) if node not in self._stored:
                passed = values
            case ast.Dict(_, values):
                passed = values
            case ast.ListComp(value) | ast.GeneratorExp(value) | ast.DictComp(_, value):
                passed = [value]
            case ast.BinOp(left, ast.Add(), right):
                passed = [left, right]
            case ast.BinOp(left, ast.Mult() | ast.Div() | ast.FloorDiv(), ast.Constant()):
                passed = [left]
            case ast.BinOp(left, ast.Sub(), right):
                flow.differences.append(node)
                self._pair(left, right, node)
            case ast.Compare(left, operators, others):
                for one, operator, other in zip([left, *others], operators, others, strict=False):
                    if isinstance(operator, ast.In | ast.NotIn):
                        self._test(other)
                    else:
                        self._pair(one, other, node)
            case ast.Call():
                passed = self._call(node)
            case ast.Constant(str(text)):
                flow.strings[text] = node
        for each in passed:
            flow.add(each, node)
        super().generic_visit(node)

    def _test(self, *nodes: ast.expr) -> None:
        for node in nodes:
            self._flow.understood.add(node)
            if isinstance(node, ast.BoolOp):
                self._test(*node.values)

    def _pair(self, one: ast.expr, other: ast.expr, node: ast.expr) -> None:
        self._flow.pairs.append((one, other, node))
        self._flow.understood.update((one, other))

    def _call(self, node: ast.Call) -> list[ast.expr]:
        """Returns what its result is made of."""
        flow, function, name = self._flow, node.func, _name_of(node.func)
        path = self._library_path(function)
        flow.has_lookups |= name in _LOOKUPS
        if name in ("min", "max", "sorted", "sort"):
            self._test(*(each.value for each in node.keywords if each.arg == "key"))
        if path == "dataclasses.field":
            return [each.value for each in node.keywords if each.arg in ("default", "default_factory")]
        if path in _OTHER_FORMS:
            return node.args[:1]
        if path in ("time.localtime", "time.gmtime") and node.args:  # which then read no clock
            return []
        if path:
            flow.parts[node] += node.args
            flow.saves += node.args if name in _SAVERS else []
        elif isinstance(function, ast.Name) and name in ("min", "max", *_CONVERSIONS):
            return node.args[:1] if name in _CONVERSIONS else node.args
        elif isinstance(function, ast.Name) and name in ("len", "bool"):
            self._test(*node.args)
        else:
            flow.calls.append((name, node))
            if isinstance(function, ast.Attribute) and name in _PUTS and len(node.args) == 1:
                self._test(function.value)
                flow.add(node.args[0], self._variable(function.value))
            elif isinstance(function, ast.Attribute) and name in _TAKES:
                flow.parts[node].append(function)
                return [function.value, *node.args[1:]]
            elif _may_be_timestamp(node):
                return []  # until all functions are known
        return [function]

    # Definitions.

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._flow.parts[node.name] += node.bases
        for base in node.bases:
            self._flow.parts[_name_of(base)].append(node.name)  # its `self` may be one of these
        if any(_name_of(getattr(each, "func", each)) == "dataclass" for each in node.decorator_list):
            fields = [_name_of(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
            in_order: list[Item] = [] if node.bases else [*fields]
            self._flow.signatures[node.name].append((in_order, {name: name for name in fields}))
        outer, self._class = self._class, node
        super().generic_visit(node)
        self._class = outer

    def visit_FunctionDef(self, node: _Function) -> None:
        flow, arguments = self._flow, node.args
        in_order = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
        by_name = [each.arg for each in arguments.kwonlyargs]
        defaults = [*zip(in_order[::-1], arguments.defaults[::-1], strict=False)]
        for name, default in (*defaults, *zip(by_name, arguments.kw_defaults, strict=True)):
            if default:
                flow.add(default, (node, name))
        if isinstance(node, ast.Lambda):
            flow.add(node.body, node)
        else:
            names = [node.name]
            if self._class and node in self._class.body:
                names += [self._class.name] * (node.name == "__init__")
                if in_order and "staticmethod" not in map(_name_of, node.decorator_list):
                    flow.parts[node, in_order.pop(0)].append(self._class.name)
            parameters: dict[str, Item] = {name: (node, name) for name in (*in_order, *by_name)}
            for name in names:
                flow.signatures[name].append(([parameters[each] for each in in_order], parameters))
        self._functions.append((node, _locals_of(node)))
        super().generic_visit(node)
        self._functions.pop()

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef


def _locals_of(function: _Function) -> set[str]:
    own: set[str] = set()
    outer: set[str] = set()
    waiting = list(ast.iter_child_nodes(function))
    while waiting:
        match node := waiting.pop():
            case ast.arg(name) | ast.Name(name, ast.Store()):
                own.add(name)
            case ast.Global(names) | ast.Nonlocal(names):
                outer.update(names)
            case _ if not isinstance(node, _Function | ast.ClassDef):
                waiting += ast.iter_child_nodes(node)
    return own - outer
