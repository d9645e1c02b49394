"""The user's text as the body of a function, for a text that makes a lambda, a function or a class.

Those see only globals and closures, and the game may keep them. So they get the game's real globals, and
every other name in a cell.
"""

import ast
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from types import CellType, CodeType, FunctionType
from typing import Any

from ...breakpoints.syntax import compile_tree

_NAME = "<module>"  # as in the traceback of any other text
_PREFIX = f"{_NAME}.<locals>."
_TEMPLATE = "def outer():\n    {}def inner(): pass"


def enclose(body: list[ast.stmt], cells: Collection[str], shared: Iterable[str], *, awaits: bool) -> CodeType:
    """What it assigns goes to `cells`, or to the globals in `shared`. It returns a last expression."""
    tree: Any = ast.parse(_TEMPLATE.format("async " * awaits))
    [outer], [inner] = tree.body, tree.body[0].body
    outer.args.args = [ast.arg(name) for name in cells]
    outer.body.insert(0, ast.Global([_NAME]))  # which keeps `outer` out of the qualified names
    if isinstance(last := body[-1], ast.Expr):
        body = [*body[:-1], ast.copy_location(ast.Return(last.value), last)]
    scopes = [*(ast.Nonlocal([name]) for name in cells), *(ast.Global([name]) for name in shared)]
    inner.name, inner.body = _NAME, [*scopes, *body]
    code: CodeType = _as_at_top_level(_first_code(_first_code(compile_tree(ast.fix_missing_locations(tree)))))
    return code


@contextmanager
def enclosed_function(
    code: CodeType, module: dict[str, Any], own: dict[str, Any], on_kept: Callable[[str], object] | None
) -> Iterator[FunctionType]:
    """After the block, `own` has what the text has assigned. `on_kept` gets what a closure keeps."""
    cells = {name: CellType(own[name]) if name in own else CellType() for name in code.co_freevars}
    function = FunctionType(code, module, closure=tuple(cells.values()))
    holders = {name: sys.getrefcount(cells[name]) for name in cells} if on_kept else {}
    try:
        yield function
        for name, count in holders.items():
            if on_kept and sys.getrefcount(cells[name]) > count:
                on_kept(name)
    finally:
        for name, cell in cells.items():
            own.pop(name, None)
            with suppress(ValueError):  # it is empty
                own[name] = cell.cell_contents


def _first_code(code: CodeType) -> CodeType:
    return next(each for each in code.co_consts if isinstance(each, CodeType))


def _as_at_top_level(part: Any) -> Any:
    """A class has its qualified name among its constants."""
    if isinstance(part, CodeType):
        constants = tuple(map(_as_at_top_level, part.co_consts))
        return part.replace(co_consts=constants, co_qualname=_as_at_top_level(part.co_qualname))
    return part.removeprefix(_PREFIX) if isinstance(part, str) else part
