"""Checks that are compiled into the game's writes.

`x.hp = 1` becomes `check.see(x).hp = 1`. For nearly every `x` that is `x` itself. For a watched one it is a
stand-in, which makes the write between two looks. So a check adds no statement, no line and no variable.
"""

import operator
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import FrameType, FunctionType
from typing import Any

from ...breakpoints.triggers import Check
from ...inspection.attributes import MISSING, address_of, is_a
from ...inspection.previews import container_kind
from ...runtime.faults import as_game
from ...runtime.threads import hide_our_frames
from .libraries import is_harmless_call
from .needs import Need, with_crowds
from .reading import is_stored, stored_value
from .sieves import sieve_for
from .statements import GLOBALS, LIST_SETTERS, PASSED, How, Names, Sign
from .write_hooks import Target, WriteHooks, can_hook

_gives_none = [0].reverse  # in C, and quicker than `NoneType`


class WriteCheck(Check):
    """Of all writes with one sign. It outlives a watch, since calls that have begun keep their code."""

    __slots__ = (
        "_library_calls",
        "_only",
        "_plain",
        "hooks",
        "kind",
        "one",
        "other_kind",
        "others",
        "see",
        "sign",
        "stand_in",
    )

    def __init__(self, sign: Sign, hooks: WriteHooks) -> None:
        self.sign, self.hooks = sign, hooks
        self.stand_in = _Methods if sign[0] is How.METHOD else _Parts
        self._plain: dict[tuple[int, str], bool] = {}  # by class and attribute
        self._library_calls: set[tuple[int, object]] = set()  # their code and line
        self._only: Target | None = None
        self.aim([])

    def aim(self, targets: list[Target], crowded: Sequence[Need] = ()) -> None:
        others = {each.address: each.kind for each in targets}
        self.others = with_crowds(others, [need.crowd for need in crowded if need.crowd])
        # Quick ways to rule a value out. Where one gives None, the next has to tell.
        only = targets[0] if len(others) == 1 and not crowded else None
        self.one: Callable[[], object] = (only and only.weak) or _gives_none
        if only is None or only is not self._only:
            self.see, self._only = sieve_for(only, self.find) if only else self.find, only
        kinds = [each.kind for each in targets]
        kinds += (kind for need in crowded for kind in need.kinds_for(self.sign).values())
        kinds = list({address_of(each): each for each in kinds}.values()) or [WriteCheck]
        self.kind: type | None = kinds[0] if len(kinds) == 1 or self.sign == PASSED else None
        self.other_kind = kinds[-1] if len(kinds) <= 2 else None

    def find(self, value: object) -> object:
        if address_of(value) not in self.others:
            return value
        return self.stand_in((value, self, [])) if self.has(value) else value

    def has(self, value: object) -> bool:
        return self.others.get(address_of(value)) is type(value)

    def passed(self, value: object, root: object, names: Names) -> object:
        """`value` is an argument of `root.a.b(…)`. For any other call, `root` is its line."""
        if self.kind is not type(value) is not self.other_kind is not None:
            return value
        if type(value) is not float and self.has(value):
            self._hand_on(sys._getframe(1), value, root, names)
        return value

    def spread(self, values: Any, root: object, names: Names) -> object:
        if self.others and (type(values) is tuple or type(values) is list):
            for value in filter(self.has, values):
                self._hand_on(sys._getframe(1), value, root, names)
        return values

    def called(self, callee: object, line: int) -> object:
        """It comes before the arguments, where no name says what is called."""
        if self.others and not is_harmless_call(callee):
            self._library_calls.add((address_of(sys._getframe(1).f_code), line))
        return callee

    def _hand_on(self, frame: FrameType, value: object, root: object, names: Names) -> None:
        if not names:
            if (address_of(frame.f_code), root) in self._library_calls:
                self.hooks.lent(frame, value, "a library")
        elif not is_harmless_call(root, names[1:]) or (root is getattr and _has_native_writers(value)):
            self.hooks.lent(frame, value, f"`{'.'.join(names)}`")

    def taken(self, value: object) -> object:
        if (self.kind is None or type(value) is self.kind) and self.has(value):
            self.hooks.lent(
                sys._getframe(1),
                value,
                "`globals()`" if self.sign == GLOBALS else f"a stored `{self.sign[1]}`",
            )
        return value

    def raw(self, value: object, name: str) -> object:
        if self.hooks:
            self.hooks.exposed(sys._getframe(1), value, name)
        return value

    def in_attribute(self, holder: object, name: str) -> object:
        """For `holder.name += …`. To read what is there must run none of the game's code."""
        if not self.others or type(holder) is _Parts:
            return holder
        kind: Any = type(holder)
        if (is_plain := self._plain.get(key := (address_of(kind), name))) is None:
            is_plain = self._plain[key] = is_stored(kind, name) and not is_a(holder, type)
        try:
            value = object.__getattribute__(holder, name) if is_plain else stored_value(holder, name)
        except AttributeError:
            return holder
        if not self.has(value):
            return holder
        self.hooks.touched(sys._getframe(1), address_of(value))
        return _Parts((holder, self, []))

    def in_item(self, holder: Any, key: object = MISSING) -> object:
        """For `holder[key] += …`. Without the key it may be any item."""
        kind = type(holder)
        if not self.others or not (kind is list or kind is dict):
            return holder
        if type(key) is int or type(key) is str:
            try:
                if not self.has(value := holder[key]):
                    return holder
            except (LookupError, TypeError):
                return holder
            self.hooks.touched(sys._getframe(1), address_of(value))
        return _Parts((holder, self, []))

    def in_place(self, value: object, operand: object) -> object:
        call = partial(getattr(operator, self.sign[1]), value, operand)
        try:
            if self.has(value):
                return self.hooks.change(sys._getframe(1), (address_of(value), self.sign), call)
            return as_game(call)
        except BaseException as error:
            hide_our_frames(error)
            raise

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


def _has_native_writers(value: object) -> bool:
    return not can_hook(value) or bool(container_kind(value))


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
