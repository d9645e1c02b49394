"""Running the user's text as if it stood in a frame."""

import ast
import builtins
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any, NamedTuple

from ...breakpoints.syntax import BAD_SOURCE, compile_tree, parse_expression, parse_module
from ...protocol.errors import LocalError
from ..runtime.cpython.frame_locals import is_function_frame, read_locals, variable_names, write_local
from ..runtime.game_modules import main_module
from ..runtime.limits import explain
from .attributes import MISSING
from .awaiting import run_to_its_end
from .enclosed import enclose, enclosed_function
from .our_names import LAST, SURE_TICK, TICK, our_names
from .own_chance import TWINS, KeptChance, Twins, draws_in, lead_draws_away, new_seed

_NEW_SCOPES = (
    *(ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
_HARMLESS_CALLS = ("abs", "dir", "hex", "id", "isinstance", "len", "repr", "round", "str", "type", "vars")

shared_names: dict[str, object] = {}  # that features add to every expression


def main_globals() -> dict[str, Any]:
    return main_module.namespace()


class _Compiled(NamedTuple):
    code: CodeType
    last: CodeType | None  # of statements: the last, if it is an expression
    is_nested: bool  # it has a scope of its own inside
    binds: frozenset[str]
    declared: frozenset[str]  # as `global`
    body: list[ast.stmt]
    enclosed: dict[tuple[frozenset[str], frozenset[str]], CodeType]  # by its cells and its assigned globals


class Snippet:
    """An expression, or statements. A name means what it would in the frame, inside a lambda too."""

    def __init__(self, text: str, *, statements: bool = False, seed: int | None = 0) -> None:
        """An expression's draws come from `seed`: 0 is a new one, and None leaves them to the game."""
        self.twins = None if statements or seed is None else Twins(seed or new_seed())
        self.kept_chance = KeptChance()
        self._text = text
        self._statements = statements
        # By the name of the class around the frame, which decides what a private name means.
        self._compiled: dict[str, _Compiled] = {}

    @cached_property
    def names(self) -> frozenset[str]:
        with suppress(*BAD_SOURCE):
            return frozenset(node.id for node in ast.walk(self._parse()) if isinstance(node, ast.Name))
        return frozenset()

    @cached_property
    def our_names(self) -> frozenset[str]:
        """Those that may be ours, if the game has none such."""
        if not (found := self.names & {TICK, SURE_TICK, LAST}):
            return found
        called = (node.func for node in ast.walk(self._parse()) if isinstance(node, ast.Call))
        return found - {name.id for name in called if isinstance(name, ast.Name) and name.id == TICK}

    @cached_property
    def needs_agent(self) -> bool:
        """Whether plain `eval` could not give its value."""
        return "await" in self._text or not self.names.isdisjoint(("super", *shared_names))

    @property
    def has_shared_names(self) -> bool:
        return not self.names.isdisjoint(shared_names)

    @cached_property
    def has_own_draws(self) -> bool:
        with suppress(*BAD_SOURCE):
            return bool(self.twins and draws_in(self._parse()))
        return False

    @cached_property
    def may_have_effects(self) -> bool:
        """As far as its text shows."""
        with suppress(*BAD_SOURCE):
            return self._statements or any(map(_may_have_effects, ast.walk(self._parse())))
        return False

    def run(self, frame: FrameType | None, extra: Mapping[str, object] | None = None) -> Any:
        """The value of an expression. Assignments in it are dropped. With no frame it runs in `__main__`."""
        compiled = self._code(frame)
        if self.may_have_effects:
            with self.kept_chance:
                return self._run_with_names(compiled, frame, extra or {})
        if compiled.is_nested or extra or self.needs_agent or self.our_names:
            return self._run_with_names(compiled, frame, extra or {})
        return eval(compiled.code, *_namespaces(frame, {}))  # a condition may come here on every turn

    def _run_with_names(
        self, compiled: _Compiled, frame: FrameType | None, extra: Mapping[str, object]
    ) -> Any:
        module, own = _namespaces(frame, self._extra(frame, extra))
        if compiled.is_nested and (own or compiled.binds):
            return _run_enclosed(compiled, module, _inherited(compiled.binds, module) | own, frozenset())
        return _run(compiled.code, module, own)

    def execute(
        self, frame: FrameType | None, extra: Mapping[str, object], scratch: dict[str, object]
    ) -> Any:
        """Run it and keep what it assigns. Returns the value of a last statement that is an expression."""
        code, last, is_nested, binds, declared, body, _ = compiled = self._code(frame)
        if len(body) > 1 and not declared:
            # One at a time, so that a function which the second calls sees what the first has assigned.
            snippets = [Snippet(ast.unparse(each), statements=True) for each in body]
            return [each.execute(frame, extra, scratch) for each in snippets][-1]
        named = self._extra(frame, {**extra, **scratch})
        module, own = _namespaces(frame, named)
        if _is_top_level(frame) and not named and binds <= module.keys():  # it makes up no name
            value = _run(code, module, module)
            return _run(last, module, module) if last else value
        shared = declared | {it for it in binds - own.keys() if it in module and not _is_frames(frame, it)}
        before = dict(own := _inherited(binds, module) | own)
        try:
            if is_nested or declared:
                return _run_enclosed(compiled, module, own, shared, partial(_tell_of_copy, frame))
            value = _run(code, module, own)
            return _run(last, module, own) if last else value
        finally:
            for name in before.keys() | own.keys():
                if (value := own.get(name, MISSING)) is not before.get(name, MISSING):
                    _store(frame, name, value, scratch)

    def _extra(self, frame: FrameType | None, extra: Mapping[str, object]) -> dict[str, object]:
        named = {name: value for name, value in {**shared_names, **extra}.items() if name in self.names}
        if self.has_own_draws:
            named[TWINS] = self.twins
        if self.our_names:
            named |= our_names(self.our_names, frame, frame.f_globals if frame else main_globals(), extra)
        if frame and "super" in self.names and frame.f_code.co_argcount:
            # It finds its class and object in the calling frame, which here is not the method's.
            first = read_locals(frame).get(frame.f_code.co_varnames[0])
            kinds = first.__mro__ if isinstance(first, type) else type(first).__mro__
            if kind := next((each for each in kinds if each.__name__ == enclosing_class(frame.f_code)), None):
                named["super"] = lambda *arguments: super(*(arguments or (kind, first)))
        return named

    def _parse(self) -> ast.Module | ast.Expression:
        return parse_module(self._text) if self._statements else parse_expression(self._text)

    def _code(self, frame: FrameType | None) -> _Compiled:
        owner = enclosing_class(frame.f_code) if frame and "__" in self._text else ""
        if owner not in self._compiled:
            tree = self._parse()
            for node in ast.walk(tree):
                for field in ("id", "attr"):
                    if hasattr(node, field):
                        setattr(node, field, mangle(getattr(node, field), owner))
            if self.has_own_draws:
                lead_draws_away(tree)
            self._compiled[owner] = _compile(tree)
        return self._compiled[owner]


def _compile(tree: ast.Module | ast.Expression) -> _Compiled:
    is_nested, outer = any(isinstance(node, _NEW_SCOPES) for node in ast.walk(tree)), list(_outer_nodes(tree))
    binds, last = frozenset(filter(None, map(_bound_name, outer))), None
    declared = frozenset(name for node in outer if isinstance(node, ast.Global) for name in node.names)
    body: list[ast.stmt] = tree.body[:] if isinstance(tree, ast.Module) else [ast.Expr(tree.body)]
    if isinstance(tree, ast.Module) and body and isinstance(final := body[-1], ast.Expr):
        tree.body.pop()
        last = compile_tree(ast.Expression(final.value), "eval", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    code = compile_tree(
        tree, "exec" if isinstance(tree, ast.Module) else "eval", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    )
    for node in outer:
        if isinstance(node, ast.AnnAssign):
            node.simple = 0  # or a function could not share that name
    return _Compiled(code, last, is_nested, binds, declared, body, {})


def _run(code: CodeType, module: dict[str, Any], own: dict[str, Any]) -> Any:
    value = eval(code, module, own)
    return run_to_its_end(value) if _awaits(code) else value


def _tell_of_copy(frame: FrameType | None, name: str) -> None:
    if _is_frames(frame, name):
        explain(f"what you typed keeps the local variable {name} as it is now, and will not see it assigned")


def _run_enclosed(
    it: _Compiled,
    module: dict[str, Any],
    own: dict[str, Any],
    shared: frozenset[str],
    on_kept: Callable[[str], object] | None = None,
) -> Any:
    cells = (
        frozenset(name for name in (*own, *it.binds) if type(name) is str and name.isidentifier()) - shared
    )
    awaits = _awaits(it.code) or _awaits(it.last)
    if not (code := it.enclosed.get((cells, shared))):
        code = it.enclosed[cells, shared] = enclose(it.body, sorted(cells), shared, awaits=awaits)
    with enclosed_function(code, module, own, on_kept) as function:
        return run_to_its_end(function()) if awaits else function()


def _awaits(code: CodeType | None) -> bool:
    return bool(code and code.co_flags & inspect.CO_COROUTINE)


def _inherited(names: frozenset[str], module: dict[str, Any]) -> dict[str, Any]:
    """What those mean until the text assigns them."""
    return {name: space[name] for space in (vars(builtins), module) for name in names if name in space}


def _may_have_effects(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return not (isinstance(node.func, ast.Name) and node.func.id in (*_HARMLESS_CALLS, *shared_names))
    return isinstance(node, ast.NamedExpr | ast.Await)


def _outer_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Those that can bind a name in the text's own scope."""
    yield node
    if isinstance(node, _NEW_SCOPES):
        yield from (each.target for each in ast.walk(node) if isinstance(each, ast.NamedExpr))
    else:
        for child in ast.iter_child_nodes(node):
            yield from _outer_nodes(child)


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return getattr(node, "name", None) or getattr(node, "rest", None)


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
    frame: FrameType | None, extra: Mapping[str, object]
) -> tuple[dict[str, Any], dict[str, Any]]:
    own = {**extra, **read_locals(frame)} if frame and not _is_top_level(frame) else dict(extra)
    return frame.f_globals if frame else main_globals(), own


def _is_frames(frame: FrameType | None, name: str) -> bool:
    if not frame or _is_top_level(frame):
        return False
    return not is_function_frame(frame) or name in variable_names(frame.f_code)


def _store(frame: FrameType | None, name: str, value: object, scratch: dict[str, object]) -> None:
    """A name is the frame's if it has one, then the module's; a new one lasts as long as the stop."""
    module = frame.f_globals if frame else main_globals()
    if frame and _is_frames(frame, name):
        if value is MISSING:
            raise LocalError(f"{name} is a local variable, which cannot be deleted from outside")
        write_local(frame, name, value)
        return
    namespace = module if name in module else scratch
    if value is MISSING:
        namespace.pop(name, None)
    else:
        namespace[name] = value
