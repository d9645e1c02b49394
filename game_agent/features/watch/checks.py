"""Checks that are compiled into the game's writes.

`x.hp = 1` becomes `check.see(x).hp = 1`. For nearly every `x` that is `x` itself. For a watched one it is a
stand-in, which makes the write between two looks. So a check adds no statement, no line and no variable.
"""

import ast
import operator
import sys
from collections.abc import Callable, Collection, Mapping
from functools import partial
from types import FunctionType
from typing import Any

from ....breakpoints.lines import ScopeKey
from ...breakpoints.triggers import Check
from ...inspection.attributes import MISSING, address_of
from ...runtime.faults import as_game
from ...runtime.threads import hide_our_frames
from .statements import LIST_SETTERS, How, Sign, Write, WriteFinder
from .write_hooks import Target, WriteHooks

_gives_none = [0].reverse  # in C, and quicker than `NoneType`


class WriteCheck(Check):
    """Of all writes with one sign. It outlives a watch, since calls that have begun keep their code."""

    __slots__ = ("hooks", "kind", "one", "others", "sign", "stand_in", "weak")

    def __init__(self, sign: Sign, hooks: WriteHooks) -> None:
        self.sign, self.hooks = sign, hooks
        self.stand_in = _Methods if sign[0] is How.METHOD else _Parts
        self.aim([])

    def aim(self, targets: list[Target]) -> None:
        self.others = {each.address: each.kind for each in targets}
        # Quick ways to rule a value out. Where one gives None, the next has to tell.
        self.weak = targets[0].weak if len(self.others) == 1 else None
        self.one: Callable[[], object] = self.weak or _gives_none
        kinds = {address_of(each.kind): each.kind for each in targets}
        self.kind = kinds.popitem()[1] if len(kinds) == 1 else None

    def see(self, value: object) -> object:
        if (weak := self.weak) is not None:
            if value is not weak():
                return value
        elif address_of(value) not in self.others:
            return value
        return self.stand_in((value, self, [])) if self.has(value) else value

    def has(self, value: object) -> bool:
        return self.others.get(address_of(value)) is type(value)

    def globals(self) -> object:
        namespace = sys._getframe(1).f_globals
        return _Globals((namespace, self if self.has(namespace) else None, []))

    def through(self, function: Any) -> object:
        """A function of the game's that only shares its name with `setattr` or `shuffle` is left alone."""
        if not self.others or (type(function) is FunctionType and not hasattr(function, "__wrapped__")):
            return function
        return partial(self._call, function)

    def _call(self, function: Any, /, *args: object, **kwargs: object) -> object:
        call = partial(function, *args, **kwargs)
        try:
            if not (args and self.has(args[0])):
                return as_game(call)
            aim = address_of(args[0]), self.sign
            if self.sign[1] in LIST_SETTERS and self.sign[0] is How.FUNCTION:
                return self.hooks.change(sys._getframe(1), aim, call)
            return self.hooks.write(sys._getframe(1), aim, call)
        except BaseException as error:
            hide_our_frames(error)
            raise

    def __reduce__(self) -> tuple[object, ...]:
        """A frame's code can be copied with its constants. The copy gets a check with no target."""
        return WriteCheck, (self.sign, None)


def _reader(read: Callable[[Any, Any], object]) -> Any:
    """For the first half of a `+=`, which may change the value in place before it is written back."""

    def method(stand_in: Any, key: object) -> object:
        value, check, reads = tuple.__iter__(stand_in)
        try:
            if check:
                check.hooks.look_before(sys._getframe(1))
            reads.append(True)
            return as_game(read, value, key)
        except BaseException as error:
            hide_our_frames(error)
            raise

    return method


def _writer(write: Callable[..., object]) -> Any:
    def method(stand_in: Any, *arguments: object) -> None:
        value, check, reads = tuple.__iter__(stand_in)
        try:
            if check:
                aim = address_of(value), check.sign
                check.hooks.write(sys._getframe(1), aim, write, value, *arguments, has_looked=bool(reads))
            else:
                as_game(write, value, *arguments)
        except BaseException as error:
            hide_our_frames(error)
            raise

    return method


# A stand-in gives every name to the game's object, so it keeps its own fields as items: the object, the
# check, and a list that notes a read.


class _Parts(tuple[Any, ...]):
    __slots__ = ()
    __getattribute__, __setattr__, __delattr__ = _reader(getattr), _writer(setattr), _writer(delattr)
    __getitem__ = _reader(operator.getitem)
    __setitem__, __delitem__ = _writer(operator.setitem), _writer(operator.delitem)


class _Methods(tuple[Any, ...]):
    __slots__ = ()

    def __getattribute__(self, name: str) -> object:
        value, check, _ = tuple.__iter__(self)
        method = getattr(value, name)

        def call(*args: object, **kwargs: object) -> object:
            try:
                aim = address_of(value), check.sign
                return check.hooks.change(sys._getframe(1), aim, partial(method, *args, **kwargs))
            except BaseException as error:
                hide_our_frames(error)
                raise

        return call


def _read_global(namespace: dict[str, object], name: str) -> object:
    builtins: Any = namespace.get("__builtins__", {})
    value = namespace.get(name, getattr(builtins, "__dict__", builtins).get(name, MISSING))
    if value is MISSING:
        raise _not_defined(name)
    return value


def _delete_global(namespace: dict[str, object], name: str) -> None:
    if dict.pop(namespace, name, MISSING) is MISSING:
        raise _not_defined(name)


def _not_defined(name: str) -> NameError:
    return NameError(f"name {name!r} is not defined", name=name)


class _Globals(tuple[Any, ...]):
    __slots__ = ()
    __getattribute__ = _reader(_read_global)
    __setattr__, __delattr__ = _writer(dict.__setitem__), _writer(_delete_global)


def insert_checks(
    tree: ast.Module, by_scope: Mapping[ScopeKey, Collection[Any]], constant_for: Callable[[object], ast.expr]
) -> None:
    checks = {(scope, check.sign): check for scope, own in by_scope.items() for check in own}

    def rewrite(write: Write, node: Any) -> Any:
        if not (check := checks.get((write.scope.key, write.sign))):
            return node

        def call(method: str, *arguments: ast.expr) -> ast.expr:
            return ast.Call(ast.Attribute(constant_for(check), method, ast.Load()), list(arguments), [])

        if isinstance(node, ast.Name):
            return _at(node, ast.Attribute(call("globals"), node.id, node.ctx))
        if isinstance(node, ast.Call):
            node.func = _at(node.func, call("through", node.func))
        elif isinstance(name := node.value, ast.Name):  # it can be read twice, which spares most calls
            own: ast.expr = name
            if write.sign[0] is How.ATTRIBUTE:
                wanted = call("one")
            else:  # `sprite.update(dt)` is far more common than a dict's or a Rect's
                own = ast.Call(constant_for(type), [name], [])
                wanted = ast.Attribute(constant_for(check), "kind", ast.Load())
            is_other = ast.Compare(own, [ast.IsNot(), ast.IsNot()], [wanted, ast.Constant(None)])
            node.value = _at(name, ast.IfExp(is_other, name, call("see", name)))
        else:
            node.value = _at(node.value, call("see", node.value))
        return node

    WriteFinder(rewrite).visit(tree)


def _at(place: ast.expr, new: ast.expr) -> ast.expr:
    return ast.fix_missing_locations(ast.copy_location(new, place))
