"""The part of a reload that changes live functions in place."""

import ast
import ctypes
import operator
import warnings
from collections import defaultdict, deque
from contextlib import nullcontext
from functools import partial
from time import sleep
from types import CellType, CodeType, FunctionType
from typing import Any

from ...breakpoints.lines import MODULE, Definition, ScopeKey, first_line, scope_key
from ...breakpoints.syntax import compile_tree, parse_module
from ...protocol.messages.live import Remark
from ..inspection.attributes import MISSING
from ..inspection.evaluate import describe_error, enclosing_class, mangle
from ..threads import game_frames, stack_of
from ..tracing.replace import Swaps, holders_of, replace_in_parents, suspended_frame
from ..tracing.script import nested_codes, scope_of, walk_codes
from .journal import CannotReload, Journal
from .outline_diff import Function, dump

_set_closure = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.py_object)(
    ("PyFunction_SetClosure", ctypes.pythonapi)
)
Pairs = list[tuple[Definition, Definition]]


class FunctionUpdate:
    """Unchanged functions get new code too, since their lines may have moved."""

    def __init__(
        self, live: list[CodeType], old_text: str, root: CodeType, pairs: Pairs, journal: Journal
    ) -> None:
        self._journal = journal
        self._nodes: dict[int, tuple[Function, Function]] = {}  # by the id of the new code
        self._swaps: Swaps = []
        self._updated: list[tuple[FunctionType, CodeType]] = []
        old_codes, new_codes = _by_scope(live), _by_scope(list(walk_codes([root])))
        for old, new in pairs:
            if isinstance(old, Function) and isinstance(new, Function):
                for code in new_codes[scope_key(new)][:1]:
                    self._nodes[id(code)] = old, new
                    self._swaps += [(each, code) for each in old_codes[scope_key(old)]]
        if lambdas := [code for code in live if code.co_name == "<lambda>"]:
            scopes = [(MODULE, MODULE), *((scope_key(old), scope_key(new)) for old, new in pairs)]
            self._swaps += _lambda_swaps(lambdas, old_text, new_codes, scopes)
        self._holders = holders_of([old for old, _ in self._swaps])

    def namespaces(self) -> list[dict[str, Any]]:
        return [holder.__globals__ for holder in self._holders if type(holder) is FunctionType]

    def swap_code(self) -> None:
        new_by_old = {id(old): new for old, new in self._swaps}
        for function in self._holders:
            if type(function) is FunctionType and (new := new_by_old.get(id(function.__code__))):
                closure = _closure_for(function, new)
                if closure is None or not self._can_have_defaults(function, new):
                    name = _name(new)
                    text = f"{name} needs values from the call that made it, so only a new one changes"
                    self._journal.waiting.append(Remark(new.co_firstlineno, text))
                    continue
                self._journal.on_undo(
                    partial(_install, function, function.__code__, function.__closure__ or ())
                )
                self._updated.append((function, function.__code__))
                _install(function, new, closure)

    def _can_have_defaults(self, function: FunctionType, new: CodeType) -> bool:
        """Those of a nested function may use variables of a call that is over."""
        if id(new) not in self._nodes:
            old = function.__code__
            return (old.co_argcount, old.co_kwonlyargcount) == (new.co_argcount, new.co_kwonlyargcount)
        before, after = (_defaults(node) for node in self._nodes[id(new)])
        changed = [
            value
            for name, value in after.items()
            if name not in before or dump([before[name]]) != dump([value])
        ]
        return "<locals>" not in new.co_qualname or not any(_names_in(value) for value in changed)

    def update_signatures(self, reassigned: set[str]) -> None:
        """After the file's assignments have run again, since a default may name one."""
        for function, old_code in self._updated:
            if nodes := self._nodes.get(id(function.__code__)):
                old, new = nodes
                self._update_defaults(function, old_code, old, new, reassigned)
                if ast.get_docstring(old) != ast.get_docstring(new):
                    self._set(
                        function,
                        "__doc__",
                        FunctionType(function.__code__, {}, closure=function.__closure__).__doc__,
                    )

    def _update_defaults(
        self, function: FunctionType, old_code: CodeType, old: Function, new: Function, reassigned: set[str]
    ) -> None:
        before, after = _defaults(old), _defaults(new)
        is_nested, owner = "<locals>" in old_code.co_qualname, enclosing_class(old_code)
        stale = {name for name, value in after.items() if not is_nested and _names_in(value) & reassigned}
        if not stale and dump([old.args]) == dump([new.args]):
            return
        positional = old_code.co_varnames[: old_code.co_argcount]
        kept = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        kept |= function.__kwdefaults__ or {}
        values = {}
        for name, node in after.items():
            value = kept.get(mangle(name, owner), MISSING)
            if (
                value is MISSING
                or name in stale
                or name not in before
                or dump([before[name]]) != dump([node])
            ):
                value = _evaluate(node, function)
            values[name] = value
        keywords = {each.arg for each in new.args.kwonlyargs}
        self._set(
            function, "__defaults__", tuple(v for name, v in values.items() if name not in keywords) or None
        )
        self._set(
            function,
            "__kwdefaults__",
            {mangle(n, owner): v for n, v in values.items() if n in keywords} or None,
        )

    def _set(self, function: FunctionType, name: str, value: object) -> None:
        self._journal.on_undo(partial(setattr, function, name, getattr(function, name)))
        setattr(function, name, value)

    def finish(self, parents: list[CodeType]) -> None:
        """What cannot be taken back: running frames define the new functions, and the report is written."""
        replace_in_parents([(old, new) for old, new in self._swaps if self._is_drop_in(old, new)], parents)
        running = {id(frame.f_code) for top in game_frames().values() for frame in stack_of(top)}
        suspended = {id(frame.f_code) for holder in self._holders if (frame := suspended_frame(holder))}
        for old, new in self._swaps:
            nodes = self._nodes.get(id(new))
            if (
                _own_text(nodes[0]) == _own_text(nodes[1])
                if nodes
                else old.replace(**_PLACE) == new.replace(**_PLACE)
            ):
                continue
            self._journal.changed.append(Remark(new.co_firstlineno, f"changed {_name(new)}"))
            if id(old) in running or id(old) in suspended:
                what = "is running" if id(old) in running else "has a live generator"
                text = f"{_name(new)} {what}, which keeps the old code; the next call has the new"
                self._journal.waiting.append(Remark(new.co_firstlineno, text))

    def _is_drop_in(self, old: CodeType, new: CodeType) -> bool:
        """The old code around it still builds its closure and its defaults."""
        nodes = self._nodes.get(id(new))
        same_arguments = (
            dump([nodes[0].args]) == dump([nodes[1].args]) if nodes else old.co_argcount == new.co_argcount
        )
        return old.co_freevars == new.co_freevars and same_arguments


_PLACE: dict[str, Any] = {"co_firstlineno": 1, "co_linetable": b""}


def _name(code: CodeType) -> str:
    return code.co_qualname.replace(".<locals>", "")


def _own_text(node: Function) -> str:
    return f"{type(node)}{dump([node.args, *node.body])}"


def _by_scope(codes: list[CodeType]) -> dict[ScopeKey, list[CodeType]]:
    found = defaultdict(list)
    for code in codes:
        found[scope_of(code)].append(code)
    return found


def _lambda_swaps(
    live: list[CodeType],
    old_text: str,
    new_codes: dict[ScopeKey, list[CodeType]],
    scopes: list[tuple[ScopeKey, ScopeKey]],
) -> Swaps:
    """Lambdas have no names, so they pair off in order where their scope has as many as before."""

    def lambdas_in(codes: list[CodeType]) -> list[CodeType]:
        inner = [code for parent in codes for code in nested_codes(parent) if code.co_name.startswith("<")]
        return [each for code in inner for each in [code] * (code.co_name == "<lambda>") + lambdas_in([code])]

    old_codes, live_codes = (
        _by_scope(list(walk_codes([compile_tree(parse_module(old_text))]))),
        _by_scope(live),
    )
    swaps = []
    for old_scope, new_scope in scopes:
        before, after = lambdas_in(old_codes[old_scope][:1]), lambdas_in(new_codes[new_scope][:1])
        for position, old in enumerate(before):
            same = (new for new in after if old.replace(**_PLACE) == new.replace(**_PLACE))
            if new := next(same, after[position] if len(before) == len(after) else None):
                swaps += [(code, new) for code in live_codes[scope_of(old)] if code == old]
    return swaps


def _closure_for(function: FunctionType, new: CodeType) -> tuple[CellType, ...] | None:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    if "__class__" in new.co_freevars and "__class__" not in cells:  # it has begun to use `super()`
        if (owner := _class_of(function)) is not None:
            cells["__class__"] = CellType(owner)
    return tuple(cells[name] for name in new.co_freevars) if cells.keys() >= set(new.co_freevars) else None


def _class_of(function: FunctionType) -> Any:
    space: Any = function.__globals__
    found = None
    for name in function.__code__.co_qualname.split(".")[:-1]:
        if not isinstance(found := space.get(name), type):
            return None
        space = vars(found)
    return found


def _install(function: FunctionType, code: CodeType, closure: tuple[CellType, ...]) -> None:
    # From 3.13 it warns when a function becomes a generator.
    with (
        warnings.catch_warnings(action="ignore")
        if function.__code__.co_flags != code.co_flags
        else nullcontext()
    ):
        if function.__code__.co_freevars == code.co_freevars:
            function.__code__ = code
            return
        # A call between the two steps would crash. A GIL just taken stays ours for some milliseconds.
        steps: Any = (
            partial(_set_closure, function, closure or None),
            partial(setattr, function, "__code__", code),
        )
        sleep(0)
        deque(map(operator.call, steps), 0)


def _defaults(node: Function) -> dict[str, ast.expr]:
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {argument.arg: value for argument, value in pairs if value}


def _names_in(node: ast.expr) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _evaluate(node: ast.expr, function: FunctionType) -> object:
    owner = _class_of(function)
    try:
        return eval(
            compile_tree(ast.Expression(node), "eval"),
            function.__globals__,
            dict(vars(owner)) if owner else {},
        )
    except Exception as error:
        raise CannotReload(first_line(node), describe_error(error)) from error
