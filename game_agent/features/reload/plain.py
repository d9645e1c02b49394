"""Working out plain values, which takes no effect: numbers, text, and lists, dicts and sets of those."""

import ast
import builtins
import math
from copy import deepcopy
from types import BuiltinFunctionType, SimpleNamespace
from typing import Any

from ....breakpoints.syntax import compile_tree
from ...inspection.attributes import MISSING, is_a
from .namespace import Namespace
from .trees import Scope, assign, evaluated, paths_read

CONTAINERS = (list, dict, set)
_ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
_PURE_NAMES = (
    "abs all any bool bytes chr complex dict divmod enumerate float format frozenset int len list max min "
    "ord pow range reversed round set sorted str sum tuple zip"
)
_PURE = {id(getattr(builtins, name)) for name in _PURE_NAMES.split()}
_PURE |= {id(each) for each in vars(math).values() if type(each) is BuiltinFunctionType}


def is_plain(value: Any, containers: tuple[type, ...] = CONTAINERS, depth: int = 20) -> bool:
    kind = type(value)
    if kind in _ATOMS:
        return True
    if not depth or kind not in (tuple, frozenset, *containers):
        return False
    return all(is_plain(each, containers, depth - 1) for each in (value.items() if kind is dict else value))


def plain_value(node: ast.expr, names: Namespace, own: dict[str, Any] | None = None) -> Any:
    """MISSING if it is not plain."""
    own = dict(own or {})
    is_done = run_plain(assign("<value>", node, node), names, own)
    return own["<value>"] if is_done and is_plain(own["<value>"]) else MISSING


def run_plain(node: ast.stmt, names: Namespace, own: dict[str, Any]) -> bool:
    """Run it on `own`, if all else that it reads is plain. It gets copies, so the game is out of reach."""
    for each in evaluated(node):
        if isinstance(each, Scope) or (isinstance(each, ast.Attribute) and each.attr.startswith("_")):
            return False
    copies = SimpleNamespace()
    for path in paths_read(node):
        if path[0] not in own:
            found, owner = names.find(path), copies
            if id(found.value) not in _PURE and not is_plain(found.value):
                return False
            for name in found.path[:-1]:
                owner = vars(owner).setdefault(name, SimpleNamespace())
            setattr(owner, found.path[-1], found.value if is_a(found.value, type) else deepcopy(found.value))
    scratch: dict[str, Any] = vars(copies) | own | {"__builtins__": {}}
    try:
        exec(compile_tree(ast.Module([node], [])), scratch)
    except Exception:
        return False
    own |= {name: scratch[name] for name in scratch.keys() - vars(copies).keys() - {"__builtins__"}}
    return True
