"""The writes in a file's text: each `x.hp = …`, `x[i] += …`, `x.append(…)` and the like, by what it names."""

import ast
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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
    IN_PLACE = auto()  # `+=` and the like, by the name of their method
    # These three write nothing themselves, but let other code do so.
    PASSED = auto()  # as an argument
    TAKEN = auto()  # a method that is not called there, as in `add = bag.append`
    RAW = auto()  # `x.__dict__`, `vars(x)` or `object.__setattr__(x, …)`
    FOREIGN = auto()  # code with no checks may run here, and write to anything


Sign = tuple[How, str]  # what the text shows of a write
Names = tuple[str, ...]  # as in `a.b.c`; empty for anything else
ANY_KEY: Sign = How.KEY, "\0"
PASSED: Sign = How.PASSED, ""
RAW: Sign = How.RAW, ""
GLOBALS: Sign = How.TAKEN, "globals()"
CALLED: Sign = How.FOREIGN, "called"
RUN: Sign = How.FOREIGN, "run"  # by a built-in, within its call: `sorted(items, key=f)`, `exec(text)`
HANDED: Sign = How.FOREIGN, "handed"  # to a built-in that calls it later: `map(f, items)`
SUPER = "super()"  # among the names of what is called
RAW_SETTERS = ("__setattr__", "__delattr__")
IN_PLACE_METHODS: dict[type, str] = {
    ast.Add: "__iadd__",
    ast.Sub: "__isub__",
    ast.Mult: "__imul__",
    ast.Div: "__itruediv__",
    ast.FloorDiv: "__ifloordiv__",
    ast.BitOr: "__ior__",
    ast.BitAnd: "__iand__",
    ast.BitXor: "__ixor__",
}
ATTRIBUTE_SETTERS = ("setattr", "delattr")
LIST_SETTERS = (
    *("shuffle", "insort", "insort_left", "insort_right"),
    *("heapify", "heappush", "heappop", "heappushpop", "heapreplace"),
)
# So common in a game's inner loops that it is worth trusting their names.
_READERS = frozenset(
    (
        *("len", "abs", "min", "max", "int", "float", "round", "range", "isinstance", "hasattr", "print"),
        *("super", "blit", "colliderect", "collidepoint", "distance_to", "distance_squared_to"),
    )
)
CALL_LATER = ("map", "filter", "starmap", "filterfalse", "takewhile", "dropwhile")
TAKE_A_KEY = ("sorted", "sort", "min", "max")
_DICT_READERS = ("get", "items", "keys", "values", "copy")
_MAY_BE_AN_OBJECT = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.IfExp, ast.BoolOp, ast.NamedExpr)
_COMPREHENSIONS = {ast.ListComp: "<listcomp>", ast.SetComp: "<setcomp>", ast.DictComp: "<dictcomp>"}
_OWN_CODE = {ast.GeneratorExp: "<genexpr>"} | (_COMPREHENSIONS if sys.version_info < (3, 12) else {})


@dataclass
class Scope:
    key: ScopeKey
    owner: str = ""  # the class that private names belong to
    is_class: bool = False
    instance: str = ""  # a method's first parameter
    parameters: set[str] = field(default_factory=set)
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
    receiver: Names
    takes_check: bool = True
    repeats: bool = False  # it is in a loop
    callee: Names = ()  # of PASSED, and of what is FOREIGN
    name: str = ""  # if it is spelled out: RAW's attribute, or the last name of what is called
    is_operand: bool = False  # its node is what PASSED calls, or what `getattr` takes a method from
    taker: str = ""  # of what is FOREIGN: the name that is called, which may be `map`

    @property
    def goes_by_name(self) -> bool:
        return self.sign == PASSED or self.sign[0] is How.FOREIGN

    @property
    def is_to_self(self) -> bool:
        return self.receiver == (self.scope.instance,) and self.scope.instance not in self.scope.stores


Rewrite = Callable[[Write, Any], Any]


class WriteFinder(ast.NodeTransformer):
    """`rewrite` gets each write that takes a check, with its node, and gives a node for its place."""

    def __init__(
        self, rewrite: Rewrite = lambda write, node: node, only: Sequence[int] | None = None
    ) -> None:
        """`only` has the first lines of the scopes that matter, in order."""
        self._only = only
        self.writes: list[Write] = []
        self.shared: set[str] = set()  # variables that another scope assigns
        self._rewrite = rewrite
        self._scope = Scope(MODULE)
        self._lines, self._loop_end = range(0), 0
        self._binds_locally = False
        self._fixed: set[ast.AST | None] = set()  # annotations and parts of patterns, which can take no check
        self._explained: set[ast.AST] = set()  # nodes whose parent has said what they are for
        self._arguments: dict[ast.AST, tuple[Names, Names, str, int]] = {}  # yet to be visited

    def visit(self, node: ast.AST) -> Any:
        if node in self._fixed:
            return node
        self._fixed.update(_fixed_parts(node))
        if argument := self._arguments.pop(node, None):
            receiver, callee, name, line = argument
            return self._found(PASSED, super().visit(node), receiver, line, callee=callee, name=name)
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
        if (only := self._only) is not None:
            first = min(each.lineno for each in (node, *node.decorator_list))
            has_none = bisect_left(only, first) == bisect_right(only, node.end_lineno)
            if has_none and self._scope.key[1] not in only:  # its defaults run in the scope around it
                return node
        if isinstance(node, ast.ClassDef):
            return self._visit_scope(node, Scope(scope_key(node), node.name, is_class=True), ("body",))
        scope, parameters = Scope(scope_key(node), self._scope.owner), node.args.posonlyargs + node.args.args
        scope.parameters = {each.arg for each in parameters}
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
        return self._found((How.GLOBAL, self._mangle(name)), node, takes_check=takes_check)

    # Code that may have no checks.

    def visit_Call(self, node: ast.Call) -> Any:
        name, is_explained = _last_name(node.func), node in self._explained
        sign, function = _what_runs(node)
        callee, own = (self._callee(function), _last_name(function)) if function else ((), "")
        node = self._visit_arguments(node)
        if name == "globals" and not (node.args or is_explained):
            return self._found(GLOBALS, node, is_operand=True)
        return self._found(sign, node, callee=callee, name=own, taker=name) if function else node

    # Objects.

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if node.attr in _DICT_READERS:
            self._explained.add(node.value)
        receiver = _dotted(node.value)
        self.generic_visit(node)
        if node.attr in ("__dict__", *RAW_SETTERS) and node not in self._explained:
            node.value = self._raw(node.value, receiver)
        if not isinstance(node.ctx, ast.Load):
            return self._found((How.ATTRIBUTE, self._mangle(node.attr)), node, receiver)
        return node if node in self._explained else self._found((How.TAKEN, node.attr), node, receiver)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        key, receiver, owner = _text_of(node.slice), _dotted(node.value), _owner_of_dict(node.value)
        if owner or isinstance(node.ctx, ast.Load) or (key and isinstance(node.value, ast.Call)):
            self._explained.add(node.value)
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return node
        if isinstance(node.value, ast.Attribute) and owner:
            node.value.value = self._raw(node.value.value, _dotted(owner), key)
        elif isinstance(node.value, ast.Call) and owner:
            node.value.args[0] = self._raw(node.value.args[0], _dotted(owner), key)
        if key is None:
            is_index = isinstance(node.slice, ast.Slice | ast.Constant)
            return self._found((How.INDEX if is_index else How.ITEM, ""), node, receiver)
        return self._found((How.KEY, key), node, receiver)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        method, receiver = IN_PLACE_METHODS.get(type(node.op)), _dotted(node.target)
        adds_number = isinstance(node.op, ast.Add | ast.Sub) and _is_number(node.value)
        self.generic_visit(node)
        return self._found((How.IN_PLACE, method), node, receiver) if method and not adds_number else node

    def _visit_arguments(self, node: ast.Call) -> Any:
        name, callee = _last_name(node.func), self._callee(node.func)
        texts = [_text_of(each) for each in node.args[1:]]
        receivers = {each: _dotted(each) for each in _handed_on(node)}
        first = receivers.get(node.args[0], ()) if node.args else ()
        owner = _dotted(node.func.value) if isinstance(node.func, ast.Attribute) else ()
        is_super = isinstance(node.func, ast.Attribute) and _is_super(node.func.value)
        is_dict = bool(_owner_of_dict(node)) and node not in self._explained
        is_raw = name in RAW_SETTERS and len(node.args) == (3 if name == "__setattr__" else 2)
        if is_raw or is_super or name not in (*RAW_SETTERS, "__getattribute__"):
            self._explained.add(node.func)
        taken = texts[0] if name == "getattr" and texts else None
        if name in _READERS or name == "vars" or taken:
            receivers.clear()
        elif node.args and (is_raw or name in (*ATTRIBUTE_SETTERS, *LIST_SETTERS)):
            receivers.pop(node.args[0], None)
        for argument, receiver in receivers.items():
            self._arguments[argument] = receiver, callee, name, node.lineno
        self.generic_visit(node)
        if is_dict or is_raw:
            node.args[0] = self._raw(node.args[0], first, texts[0] if is_raw else None)
        elif is_super and name in RAW_SETTERS and node.args and callee:
            instance = ast.copy_location(ast.Name(callee[0], ast.Load()), node)
            if (check := self._raw(instance, callee[:1], _text_of(node.args[0]))) is not instance:
                pair = ast.Tuple([check, node.args[0]], ast.Load())
                node.args[0] = at(node, ast.Subscript(pair, ast.Constant(1), ast.Load()))
        if node.args and name in ATTRIBUTE_SETTERS and texts and texts[0]:
            return self._found((How.ATTRIBUTE, texts[0]), node, first)
        if node.args and name in (*ATTRIBUTE_SETTERS, *LIST_SETTERS):
            return self._found((How.FUNCTION, name), node, first)
        if node.args and not name[:1].isupper() and name not in ("__init__", "getattr", "hasattr"):
            for text in filter(None, (*texts, *(each.arg for each in node.keywords))):
                self._found((How.NAMED, text), node, takes_check=False)
        is_bare_update = name == "update" and not (node.args or node.keywords)  # a sprite's, or a display's
        if isinstance(node.func, ast.Attribute) and not (is_bare_update or is_super):
            self._found((How.METHOD, name), node.func, owner)
        if taken:
            node.args[0] = self._found((How.TAKEN, taken), node.args[0], first, is_operand=True)
        if receivers and not callee:
            write = self._write(PASSED, (), node.lineno, name=name, is_operand=True)
            node.func = self._rewrite(write, node.func)
        return node

    def _callee(self, node: ast.expr) -> Names:
        if isinstance(node, ast.Attribute) and _is_super(node.value) and self._scope.instance:
            return self._scope.instance, SUPER, self._mangle(node.attr)
        return tuple(map(self._mangle, _dotted(node)))

    def _raw(self, owner: ast.expr, receiver: Names, name: str | None = None) -> Any:
        """A `__setattr__` that passes its write on has been heard of through its class."""
        is_passed_on = not name and self._scope.key[0].rpartition(".")[2] in RAW_SETTERS
        if is_passed_on or isinstance(owner, ast.Starred):
            return owner
        return self._found(RAW, owner, receiver, name=name or "")

    def _found(self, sign: Sign, node: Any, receiver: Names = (), line: int = 0, **more: Any) -> Any:
        self.writes.append(write := self._write(sign, receiver, line or node.lineno, **more))
        return self._rewrite(write, node) if write.takes_check else node

    def _write(self, sign: Sign, receiver: Names, line: int, **more: Any) -> Write:
        where = self._scope, line, self._lines, self._reach
        return Write(sign, *where, tuple(map(self._mangle, receiver)), repeats=bool(self._loop_end), **more)

    @property
    def _reach(self) -> int:
        return max(self._loop_end, self._lines.stop - 1)

    def _mangle(self, name: str) -> str:
        return mangle(name, self._scope.owner)


def function_in(call: ast.Call, name: str) -> tuple[Sign, Any, Any]:
    """Where it names the code that it runs: a node or a list, and the field or the position there."""
    if name in TAKE_A_KEY:
        for keyword in call.keywords:
            if keyword.arg == "key":
                return RUN, keyword, "value"
    if call.args and not isinstance(call.args[0], ast.Starred):
        if name == "reduce":
            return RUN, call.args, 0
        if name in CALL_LATER:
            return HANDED, call.args, 0
    return (RUN if name in ("exec", "eval") else CALLED), call, "func"


def _what_runs(call: ast.Call) -> tuple[Sign, ast.expr | None]:
    sign, holder, place = function_in(call, _last_name(call.func))
    function = holder[place] if type(place) is int else getattr(holder, place)
    is_getter = isinstance(function, ast.Call) and _last_name(function.func) in ("attrgetter", "itemgetter")
    is_setter = sign == CALLED and _last_name(function) in (*ATTRIBUTE_SETTERS, *LIST_SETTERS)
    is_plain = is_getter or is_setter or _last_name(function) in (*_READERS, "vars")
    is_plain |= sign == CALLED and _last_name(function) == "getattr"
    return sign, None if is_plain or isinstance(function, ast.Lambda | ast.Constant) else function


def _text_of(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and type(node.value) is str else None


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _dotted(node: ast.AST) -> Names:
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names, node = [node.attr, *names], node.value
    return (node.id, *names) if isinstance(node, ast.Name) else ()


def _is_super(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and _last_name(node.func) == "super"


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _owner_of_dict(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.Call) and _dotted(node.func) == ("vars",) and node.args:
        return node.args[0]
    return node.value if isinstance(node, ast.Attribute) and node.attr == "__dict__" else None


def _handed_on(call: ast.Call) -> Iterator[ast.expr]:
    """Its arguments that may be any object, also within a list or the like that is spelled out there."""
    waiting = [*call.args, *(each.value for each in call.keywords)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            waiting += node.elts
        elif isinstance(node, ast.Dict):
            waiting += node.values
        elif isinstance(node, (ast.Starred, *_MAY_BE_AN_OBJECT)):
            yield node


def _fixed_parts(node: ast.AST) -> list[ast.AST | None]:
    if isinstance(node, ast.pattern):
        return [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    return [getattr(node, name) for name in ("annotation", "returns") if name in node._fields]


def at(place: ast.AST, new: Any) -> Any:
    return ast.fix_missing_locations(ast.copy_location(new, place))
