"""Values as the tree that a host shows: each with a preview, and its children a page at a time."""

import keyword
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

from ...protocol.messages.base import record
from ...protocol.messages.inspection import PAGE_SIZE, Variable
from ..runtime.cpython.frame_locals import is_function_frame, read_locals
from ..runtime.errors import describe_error
from ..world.looks import NotRecorded
from .attributes import Property, attributes, instance_dict, is_a, native_of, type_name
from .handles import FrameNode, Handles, Node, ScopeNode, ValueNode
from .lua import MOST_LUA_ITEMS, is_lua_table, lua_items
from .own_chance import KeptChance
from .previews import MAPPINGS, SHORT, Previewer, container_kind

_LEAVES = (
    NoneType,
    bool,
    int,
    float,
    complex,
    str,
    bytes,
    range,
    FunctionType,
    BuiltinFunctionType,
    MethodType,
)
_LITERAL_KEYS = (NoneType, bool, int, str, bytes)
_DEFINITIONS = (ModuleType, FunctionType, BuiltinFunctionType, type)

_MODULE_NAMES = frozenset(
    f"__{name}__"
    for name in (
        *("annotate", "annotations", "builtins", "cached", "class", "conditional_annotations", "doc", "file"),
        *("loader", "name", "package", "path", "spec", "warningregistry"),
    )
)

Child = tuple[str, object, str]  # name, value, expression


@record
class _Unreadable:
    reason: str


@record
class _Children:
    named: list[Child]
    length: int = 0  # of the items that follow the named ones
    items: Callable[[int, int], Iterator[Child]] = lambda start, stop: iter(())

    def __len__(self) -> int:
        return len(self.named) + self.length

    def between(self, start: int, stop: int) -> Iterator[Child]:
        first, last = (min(max(end - len(self.named), 0), self.length) for end in (start, stop))
        return chain(self.named[start:stop], self.items(first, last))


class Inspector:
    """One for each reply. Without `handles`, as for a running game, it keeps nothing alive."""

    def __init__(self, handles: Handles | None, previewer: Previewer | None = None) -> None:
        self._handles = handles
        self._previewer = previewer or Previewer()

    def variable(self, name: str, value: object, expression: str = "", room: int = SHORT) -> Variable:
        if type(value) is NotRecorded:
            value = _Unreadable(str(value))
        if type(value) is _Unreadable:
            return Variable(name, f"<{value.reason}>", bad=True)
        if type(value) is Property:
            handle = self._handle(ValueNode(value, expression))
            return Variable(name, "<property>", "property", handle, 1, expression, lazy=True)
        text, is_bad = self._previewer.text(value, room)
        kind = type(value)
        if any(kind is leaf for leaf in _LEAVES):
            return Variable(name, text, type_name(kind), expression=expression, bad=is_bad)
        count = len(self._children_of_value(value, ""))
        handle = self._handle(ValueNode(value, expression)) if count else 0
        variable = Variable(name, text, type_name(kind), handle, count, expression, bad=is_bad)
        if native := native_of(value):
            return replace(variable, native=True, has_picture=native[1].picture is not None)
        return variable

    def scopes(self, frame: FrameType) -> list[Variable]:
        """The first comes with its variables. At a module's top level, the globals are the only scope."""
        is_top_level = not is_function_frame(frame) and frame.f_locals is frame.f_globals
        first = ScopeNode(frame, is_top_level)
        children, count = self.page(first, 0, PAGE_SIZE)
        scopes = [Variable("Globals" if is_top_level else "Locals", "", "scope", self._handle(first), count)]
        if not is_top_level:
            count = len(frame.f_globals) - len(frame.f_globals.keys() & _MODULE_NAMES)
            scopes.append(Variable("Globals", "", "scope", self._handle(ScopeNode(frame, True)), count))
        return [replace(scopes[0], children=children), *scopes[1:]]

    def page(self, node: Node, start: int, count: int, wanted: str = "") -> tuple[list[Variable], int]:
        if isinstance(node, FrameNode):
            scopes = self.scopes(node.frame)
            return scopes[start : start + count], len(scopes)
        if isinstance(node, ScopeNode):
            children = _children_of_scope(node)
        elif type(node.value) is Property:
            children = _Children([(node.value.name, _run(node.value), node.expression)])
        else:
            children = self._children_of_value(node.value, node.expression)
        if wanted:
            everything = children.between(0, len(children))
            children = _Children([child for child in everything if wanted.casefold() in child[0].casefold()])
        return [self.variable(*child) for child in children.between(start, start + count)], len(children)

    def native_fields(self, value: object, expression: str) -> list[Variable]:
        return [self.variable(*child) for child in _native_fields(value, expression)]

    def _handle(self, node: Node) -> int:
        return self._handles.add(node) if self._handles else 0

    def _children_of_value(self, value: Any, expression: str) -> _Children:
        if is_lua_table(value):
            return self._children_of_lua_table(value, expression)
        base, native = container_kind(value), native_of(value)
        named = _native_fields(value, expression)
        if type(value) is not base and not (native and type(value) is native[0] and not instance_dict(value)):
            taken = {name for name, _, _ in named}
            found = attributes(value).items()
            named += [(name, item, _attribute(expression, name)) for name, item in found if name not in taken]
        if base in MAPPINGS:
            return _Children(
                named, base.__len__(value), lambda *span: self._entries(base.items(value), expression, *span)
            )
        if native and native[1].rows and value.ndim:
            base = native[0]
        if not base:
            return _Children(named)
        indexed = expression if base not in (set, frozenset) else ""

        def items(start: int, stop: int) -> Iterator[Child]:
            for number, item in enumerate(list(islice(base.__iter__(value), start, stop)), start):
                yield f"[{number}]", item, indexed and f"{indexed}[{number}]"

        return _Children(named, base.__len__(value), items)

    def _children_of_lua_table(self, table: object, expression: str) -> _Children:
        try:
            pairs = lua_items(table, MOST_LUA_ITEMS + 1)
        except Exception as error:
            return _Children([("error", _Unreadable(describe_error(error)), "")])
        mark: list[Child] = []
        if len(pairs) > MOST_LUA_ITEMS:
            pairs.pop()
            mark.append(("…", _Unreadable(f"only its first {MOST_LUA_ITEMS:,} items are listed"), ""))
        return _Children(mark, len(pairs), lambda *span: self._entries(pairs, expression, *span))

    def _entries(self, pairs: Any, expression: str, start: int, stop: int) -> Iterator[Child]:
        for key, item in list(islice(pairs, start, stop)):
            name = self._previewer.text(key)[0]
            is_literal = expression and _is_literal(key) and not name.endswith("…")
            yield name, item, f"{expression}[{name}]" if is_literal else ""


def _is_literal(key: object) -> bool:
    parts = key if type(key) is tuple and len(key) < 8 else (key,)
    return all(any(type(part) is kind for kind in _LITERAL_KEYS) for part in parts)


def _attribute(expression: str, name: str) -> str:
    return (
        f"{expression}.{name}" if expression and name.isidentifier() and not keyword.iskeyword(name) else ""
    )


def _is_shown(name: object) -> bool:
    return type(name) is str and name not in _MODULE_NAMES and name[:1] != "."  # a comprehension's iterator


def _children_of_scope(scope: ScopeNode) -> _Children:
    if not scope.is_global:
        return _Children(
            [(name, item, name) for name, item in read_locals(scope.frame).items() if _is_shown(name)]
        )
    shadowed = read_locals(scope.frame) if is_function_frame(scope.frame) else {}
    found = [(name, item) for name, item in list(scope.frame.f_globals.items()) if _is_shown(name)]
    found.sort(key=lambda pair: is_a(pair[1], _DEFINITIONS))  # the game's state comes before its imports
    return _Children(
        [(name, item, f"globals()[{name!r}]" if name in shadowed else name) for name, item in found]
    )


def _native_fields(value: object, expression: str) -> list[Child]:
    if not (found := native_of(value)):
        return []
    kind, native = found
    try:
        fields = native.fields(kind, value)
    except Exception as error:  # a Surface after `pygame.quit()`, say
        return [("error", _Unreadable(describe_error(error)), "")]
    is_plain = {name: native.are_attributes or not callable(getattr(kind, name, len)) for name in fields}
    return [
        (name, item, _attribute(expression, name) if is_plain[name] else "") for name, item in fields.items()
    ]


def _run(lazy: Property) -> object:
    try:
        with KeptChance():
            return getattr(lazy.owner, lazy.name)
    except (Exception, SystemExit) as error:
        return _Unreadable(describe_error(error))
