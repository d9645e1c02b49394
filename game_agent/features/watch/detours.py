"""Trusted code that a file uses in a way which no check follows, such as `map` under another name."""

import ast
from collections.abc import Iterator

from .reading import sounds_like_effect
from .statements import ATTRIBUTE_SETTERS, CALL_LATER, TAKE_A_KEY

_RUNNERS = frozenset((*CALL_LATER, "reduce", "exec", "eval"))
_HOMES = ("builtins", "itertools", "functools")
_CONTAINERS = ("list", "dict", "set", "deque")
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def find_detour(tree: ast.Module, used: set[str]) -> tuple[int, str] | None:
    """Its line and its name. `used` has the names in the file's code."""
    nodes = list(ast.walk(tree))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = {call.func for call in calls}
    mapped = {call.args[0] for call in calls if call.args and getattr(call.func, "id", "") in CALL_LATER}
    keyed = (call.func for call in calls if any(each.arg == "key" for each in call.keywords))
    has_own_taker = any(isinstance(each, ast.Name) and each.id not in TAKE_A_KEY for each in keyed)
    runners = _RUNNERS | ({*TAKE_A_KEY} - {"sort"} if has_own_taker else set())
    homes = {*_HOMES, *(it.asname for it in nodes if isinstance(it, ast.alias) and it.name in _HOMES)}
    for node in nodes:
        match node:
            case ast.ImportFrom(module, aliases) if module in _HOMES:
                if renamed := [each.name for each in aliases if each.asname and each.name in runners]:
                    return node.lineno, renamed[0]
            case ast.Attribute(ast.Name(home), name) if home in homes and name in runners:
                if node not in called:
                    return node.lineno, name
            case ast.Attribute(_, "maps") if "ChainMap" in used:
                return node.lineno, "ChainMap.maps"
            case ast.Attribute(_, "data", ast.Store()) if not used.isdisjoint(("UserList", "UserDict")):
                return node.lineno, "a wrapper's data"
            case ast.Attribute(ast.Name(kind), name) if kind in _CONTAINERS and sounds_like_effect(name):
                if node not in called and node not in mapped:
                    return node.lineno, f"{kind}.{name}"
            case ast.Name(name) if name == "__builtins__" or (name in ATTRIBUTE_SETTERS and node in mapped):
                return node.lineno, name
    loose = {it for it in nodes if isinstance(it, ast.Name) and it.id in runners} - called
    found = (it for it in _unbound(tree) if it in loose) if loose else ()
    return next(((it.lineno, it.id) for it in found), None)


def _unbound(scope: ast.AST) -> Iterator[ast.Name]:
    """The names that it reads and does not bind, as many a game binds `map`."""
    reads, bound, waiting = list[ast.Name](), set[object](), list(ast.iter_child_nodes(scope))
    while waiting:
        match node := waiting.pop():
            case ast.Name(_, ast.Load()):
                reads.append(node)
            case ast.Name(name) | ast.arg(name):
                bound.add(name)
            case ast.ImportFrom(module, aliases) if module not in _HOMES:
                bound.update(each.asname or each.name for each in aliases)
            case ast.Import(aliases):
                bound.update(each.asname or each.name for each in aliases)
            case _ if isinstance(node, _Function | ast.ClassDef):
                bound.add(getattr(node, "name", None))
                reads += _unbound(node)
            case _:
                waiting += ast.iter_child_nodes(node)
    if isinstance(scope, ast.ClassDef):  # its methods do not see its names
        bound.clear()
    return (each for each in reads if each.id not in bound)
