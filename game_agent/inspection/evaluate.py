"""Running the user's text as if it stood in a frame."""

import ast
import sys
from collections.abc import Mapping
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from ...breakpoints.syntax import compile_tree, parse_expression, parse_module
from ...protocol.errors import LocalError
from ..runtime.cpython.frame_locals import is_function_frame, read_locals, variable_names, write_local
from .attributes import MISSING

_NEW_SCOPES = (
    *(ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)


def main_globals() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


class Snippet:
    """An expression, or statements. A name means what it would in the frame, inside a lambda too."""

    def __init__(self, text: str, *, statements: bool = False) -> None:
        self._text = text
        self._statements = statements
        # By the name of the class around the frame, which decides what a private name means.
        self._compiled: dict[str, tuple[CodeType, CodeType | None, bool]] = {}

    def run(self, frame: FrameType | None, extra: Mapping[str, object] | None = None) -> Any:
        """The value of an expression. Assignments in it are dropped. With no frame it runs in `__main__`."""
        code, _, is_nested = self._code(frame)
        return eval(code, *_namespaces(frame, extra or {}, is_nested))

    def execute(
        self, frame: FrameType | None, extra: Mapping[str, object], scratch: dict[str, object]
    ) -> Any:
        """Run it and keep what it assigns. Returns the value of a last statement that is an expression."""
        code, last, is_nested = self._code(frame)
        named = {name: value for name, value in {**extra, **scratch}.items() if name in self._text}
        module, own = _namespaces(frame, named, is_nested)
        if _is_top_level(frame) and not named:
            value = eval(code, module)
            return eval(last, module) if last else value
        before = dict(own)
        try:
            value = eval(code, module, own)
            return eval(last, module, own) if last else value
        finally:
            for name in before.keys() | own.keys():
                if own.get(name, MISSING) is not before.get(name, MISSING):
                    _store(frame, name, own.get(name, MISSING), scratch)

    def _code(self, frame: FrameType | None) -> tuple[CodeType, CodeType | None, bool]:
        owner = enclosing_class(frame.f_code) if frame and "__" in self._text else ""
        if owner not in self._compiled:
            tree = parse_module(self._text) if self._statements else parse_expression(self._text)
            for node in ast.walk(tree):
                for field in ("id", "attr"):
                    if hasattr(node, field):
                        setattr(node, field, mangle(getattr(node, field), owner))
            is_nested = any(isinstance(node, _NEW_SCOPES) for node in ast.walk(tree))
            last = None
            if isinstance(tree, ast.Module) and tree.body and isinstance(final := tree.body[-1], ast.Expr):
                tree.body.pop()
                last = compile_tree(ast.Expression(final.value), "eval")
            self._compiled[owner] = (
                compile_tree(tree, "exec" if self._statements else "eval"),
                last,
                is_nested,
            )
        return self._compiled[owner]


def enclosing_class(code: CodeType) -> str:
    parts = code.co_qualname.split(".")
    pairs = pairwise(parts)
    return next((name for name, inner in reversed(list(pairs)) if "<locals>" not in (name, inner)), "")


def mangle(name: str, owner: str) -> str:
    is_private = name.startswith("__") and not name.endswith("__") and owner.strip("_")
    return f"_{owner.lstrip('_')}{name}" if is_private else name


def _is_top_level(frame: FrameType | None) -> bool:
    return frame is None or (not is_function_frame(frame) and frame.f_locals is frame.f_globals)


def _namespaces(
    frame: FrameType | None, extra: Mapping[str, object], is_nested: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    module = frame.f_globals if frame else main_globals()
    own = {**extra, **read_locals(frame)} if frame and not _is_top_level(frame) else dict(extra)
    if is_nested and own:  # an inner scope sees only globals, so everything has to be one
        merged = module | own
        return merged, merged
    return module, own


def _store(frame: FrameType | None, name: str, value: object, scratch: dict[str, object]) -> None:
    """A name is the frame's if it has one, then the module's; a new one lasts as long as the stop."""
    module = frame.f_globals if frame else main_globals()
    if (
        frame
        and not _is_top_level(frame)
        and (not is_function_frame(frame) or name in variable_names(frame.f_code))
    ):
        if value is MISSING:
            raise LocalError(f"{name} is a local variable, which cannot be deleted from outside")
        write_local(frame, name, value)
        return
    namespace = module if name in module or _is_top_level(frame) else scratch
    if value is MISSING:
        namespace.pop(name, None)
    else:
        namespace[name] = value
