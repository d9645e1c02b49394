"""The writes in a file's text: each `x.hp = …`, `x[i] += …`, `x.append(…)` and the like, by what it names."""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from ....breakpoints.lines import MODULE, Loop, ScopeKey, scope_key
from ...inspection.evaluate import mangle


class How(Enum):
    ATTRIBUTE = auto()
    METHOD = auto()
    FUNCTION = auto()  # that gets the object as its first argument
    GLOBAL = auto()
    KEY = auto()  # a string that is spelled out
    INDEX = auto()  # a number or a slice that is
    ITEM = auto()  # any other
    NAMED = auto()  # an attribute's name is handed on, as in `tween(player, "x", 5)`


Sign = tuple[How, str]  # what the text shows of a write
ANY_KEY: Sign = How.KEY, "\0"
ATTRIBUTE_SETTERS = ("setattr", "delattr")
LIST_SETTERS = (
    *("shuffle", "insort", "insort_left", "insort_right"),
    *("heapify", "heappush", "heappop", "heappushpop", "heapreplace"),
)
_COMPREHENSIONS = {ast.ListComp: "<listcomp>", ast.SetComp: "<setcomp>", ast.DictComp: "<dictcomp>"}
_OWN_CODE = {ast.GeneratorExp: "<genexpr>"} | (_COMPREHENSIONS if sys.version_info < (3, 12) else {})


@dataclass
class Scope:
    key: ScopeKey
    owner: str = ""  # the class that private names belong to
    is_class: bool = False
    instance: str = ""  # a method's first parameter
    globals: set[str] = field(default_factory=set)
    # For each variable: where it is assigned, and the last line from which the code can come there.
    stores: dict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True, eq=False)
class Write:
    sign: Sign
    scope: Scope
    line: int
    lines: range  # of its statement
    reach: int  # the last line from which a call can still come to it
    receiver: tuple[str, ...]  # as in `a.b.c`; empty for anything else
    takes_check: bool = True

    @property
    def is_to_self(self) -> bool:
        return self.receiver == (self.scope.instance,) and self.scope.instance not in self.scope.stores


Rewrite = Callable[[Write, Any], ast.AST]


class WriteFinder(ast.NodeTransformer):
    """`rewrite` gets each write that takes a check, with its node, and gives a node for its place."""

    def __init__(self, rewrite: Rewrite = lambda write, node: node) -> None:
        self.writes: list[Write] = []
        self.shared: set[str] = set()  # variables that another scope assigns
        self._rewrite = rewrite
        self._scope = Scope(MODULE)
        self._lines, self._loop_end = range(0), 0
        self._binds_locally = False

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, end = (self._lines, self._loop_end), node.end_lineno or node.lineno
        self._lines = range(node.lineno, end + 1)
        if isinstance(node, Loop):
            self._loop_end = max(self._loop_end, end)
        result = super().visit(node)
        self._lines, self._loop_end = outer
        return result

    # Scopes.

    def _visit_scope(self, node: Any, scope: Scope, inner: tuple[str, ...]) -> Any:
        """`inner` names the fields that run in the new scope."""
        fields = {name: getattr(node, name) for name in inner}
        vars(node).update(dict.fromkeys(inner))
        self.generic_visit(node)
        outer, self._scope, self._loop_end = (self._scope, self._loop_end), scope, 0
        for name, part in fields.items():
            setattr(node, name, list(map(self.visit, part)) if type(part) is list else self.visit(part))
        self._scope, self._loop_end = outer
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        self._bind(node.name, node)
        if isinstance(node, ast.ClassDef):
            return self._visit_scope(node, Scope(scope_key(node), node.name, is_class=True), ("body",))
        scope, parameters = Scope(scope_key(node), self._scope.owner), node.args.posonlyargs + node.args.args
        if self._scope.is_class and parameters and not node.decorator_list:
            scope.instance = parameters[0].arg
        return self._visit_scope(node, scope, ("body",))

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        return self._visit_scope(node, Scope(("<lambda>", node.lineno), self._scope.owner), ("body",))

    def visit_GeneratorExp(self, node: Any) -> Any:
        if not (name := _OWN_CODE.get(type(node))):
            return self.generic_visit(node)
        first = node.generators[0]
        source, first.iter = self.visit(first.iter), ast.Constant(None)
        scope = Scope((name, node.lineno), self._scope.owner)
        self._visit_scope(node, scope, node._fields)
        first.iter = source
        for part in ast.walk(node):
            if isinstance(part, ast.NamedExpr):
                self._bind(part.target.id, part)
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        self._binds_locally = True
        target, node.target = self.visit(node.target), ast.Constant(None)
        self._binds_locally = False
        self.generic_visit(node)
        node.target = target
        return node

    # Variables.

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> Any:
        self.shared.update(map(self._mangle, node.names))
        if isinstance(node, ast.Global):
            self._scope.globals.update(node.names)
        return node

    visit_Nonlocal = visit_Global

    def visit_Name(self, node: ast.Name) -> Any:
        return node if isinstance(node.ctx, ast.Load) else self._bind(node.id, node, takes_check=True)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        self._bind(node.target.id, node)
        node.value = self.visit(node.value)
        return node

    def visit_alias(self, node: Any) -> Any:
        """And all else that names a variable by a string."""
        name = getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "rest", None)
        if name:
            self._bind(name.partition(".")[0], node)
        return self.generic_visit(node)

    visit_ExceptHandler = visit_MatchAs = visit_MatchStar = visit_MatchMapping = visit_alias

    def _bind(self, name: str, node: Any, *, takes_check: bool = False) -> Any:
        scope = self._scope
        scope.stores[self._mangle(name)].append((node.lineno, self._reach))
        if self._binds_locally or not (scope.key == MODULE or name in scope.globals):
            return node
        return self._found((How.GLOBAL, self._mangle(name)), node, None, takes_check=takes_check)

    # Objects.

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return node
        return self._found((How.ATTRIBUTE, self._mangle(node.attr)), node, node.value)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return node
        if (key := _text_of(node.slice)) is None:
            is_index = isinstance(node.slice, ast.Slice | ast.Constant)
            return self._found((How.INDEX if is_index else How.ITEM, ""), node, node.value)
        if _last_name(getattr(node.value, "func", node.value)) in ("vars", "__dict__"):
            self._found((How.NAMED, key), node, None, takes_check=False)
        return self._found((How.KEY, key), node, node.value)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name, texts = _last_name(node.func), [_text_of(each) for each in node.args[1:]]
        if node.args and name in ATTRIBUTE_SETTERS and texts and texts[0]:
            return self._found((How.ATTRIBUTE, texts[0]), node, node.args[0])
        if node.args and name in (*ATTRIBUTE_SETTERS, *LIST_SETTERS):
            return self._found((How.FUNCTION, name), node, node.args[0])
        if node.args and not name[:1].isupper() and name not in ("__init__", "getattr", "hasattr"):
            for text in filter(None, (*texts, *(each.arg for each in node.keywords))):
                self._found((How.NAMED, text), node, None, takes_check=False)
        is_bare_update = name == "update" and not (node.args or node.keywords)  # a sprite's, or a display's
        if isinstance(node.func, ast.Attribute) and not is_bare_update:
            if _last_name(getattr(node.func.value, "func", node)) != "super":
                self._found((How.METHOD, name), node.func, node.func.value)
        return node

    def _found(self, sign: Sign, node: Any, receiver: ast.expr | None, *, takes_check: bool = True) -> Any:
        names: list[str] = []
        while isinstance(receiver, ast.Attribute):
            names, receiver = [receiver.attr, *names], receiver.value
        names = [receiver.id, *names] if isinstance(receiver, ast.Name) else []
        where = self._scope, node.lineno, self._lines, self._reach
        self.writes.append(write := Write(sign, *where, tuple(map(self._mangle, names)), takes_check))
        return self._rewrite(write, node) if takes_check else node

    @property
    def _reach(self) -> int:
        return max(self._loop_end, self._lines.stop - 1)

    def _mangle(self, name: str) -> str:
        return mangle(name, self._scope.owner)


def _text_of(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and type(node.value) is str else None


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
