"""Whether a call of `attach()` comes before anything of the game's, so that a recording can start there."""

import ast
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from types import FrameType

_IMPORTS_WITH_EFFECTS = {"antigravity", "this", "idlelib", "turtledemo", "test"}
_INERT = (ast.Name, ast.Constant, ast.Compare, ast.cmpop, ast.expr_context)


def is_first_statement(caller: FrameType) -> bool:
    """Nothing has run but the main script's imports of the standard library and of Hitstop."""
    names, below = caller.f_globals, caller.f_back
    if names.get("__name__") != "__main__" or caller.f_code.co_name != "<module>" or names.get("__package__"):
        return False
    while below and below.f_globals.get("__name__") == "runpy":
        below = below.f_back
    if below:
        return False
    try:
        with open(names["__file__"], "rb") as file:
            source = file.read()
        with warnings.catch_warnings(action="ignore"):  # Python has given them already
            tree = ast.parse(source)
    except (KeyError, OSError, SyntaxError, ValueError):
        return False
    for statement in _flattened(tree.body):
        if statement.lineno <= caller.f_lineno <= (statement.end_lineno or 0) and _is_plain_call(statement):
            return True
        if not _is_harmless(statement):
            return False
    return False


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """With what stands under `try` and under `if __name__ == "__main__"`, whether or not it has run."""
    for statement in body:
        if isinstance(statement, ast.If) and _is_inert(statement.test):
            yield from _flattened(statement.body + statement.orelse)
        elif isinstance(statement, ast.Try):
            handled = [each for handler in statement.handlers for each in handler.body]
            yield from _flattened(statement.body + handled + statement.orelse + statement.finalbody)
        else:
            yield statement


def _is_plain_call(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name() | ast.Attribute() as function, arguments, keywords)):
            has_no_call = not any(isinstance(node, ast.Call) for node in ast.walk(function))
            is_attach = "attach" in (getattr(function, "id", ""), getattr(function, "attr", ""))
            values = [*arguments, *(keyword.value for keyword in keywords)]
            return is_attach and has_no_call and all(map(_is_inert, values))
    return False


def _is_harmless(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import(aliases):
            return all(_is_standard(alias.name) for alias in aliases)
        case ast.ImportFrom(module=str(module), level=0):
            return _is_standard(module)
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def _is_inert(expression: ast.expr) -> bool:
    return all(isinstance(node, _INERT) for node in ast.walk(expression))


def _is_standard(module: str) -> bool:
    top = module.partition(".")[0]
    if top == "hitstop":
        return True
    is_hidden_by_game = PathFinder.find_spec(top, sys.path[:1]) and not sys.flags.safe_path
    is_program = top in _IMPORTS_WITH_EFFECTS or module.endswith("__main__")
    return top in sys.stdlib_module_names and not is_hidden_by_game and not is_program
