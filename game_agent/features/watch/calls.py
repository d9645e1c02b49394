"""Checks around a call that runs code with no checks: a sort's key, a text, or a library's function.

`f(x)` becomes `check.ends(check.begins(f, site)(x), site)`. No frame of ours stands between the game and the
library, which may well look at its caller.
"""

import sys
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from ...inspection.attributes import address_of, is_a
from .checks import WriteCheck
from .libraries import is_harmless_call, may_write_if_handed_on
from .statements import CALLED, How, Sign
from .write_hooks import WriteHooks

_MOST_KNOWN = 10_000


class CallCheck(WriteCheck):
    __slots__ = ("_harmless", "_open")

    def __init__(self, sign: Sign, hooks: WriteHooks) -> None:
        super().__init__(sign, hooks)
        self._open: set[tuple[int, int]] = set()  # calls that have begun, by frame and site
        self._harmless: set[int] = set()  # the namespaces of functions, and classes

    def begins(self, callee: Any, site: int) -> object:
        function = callee.__func__ if type(callee) is MethodType else callee
        if type(function) is FunctionType:
            key = address_of(function.__globals__)
        else:
            key = address_of(type(function.__self__) if type(function) is BuiltinFunctionType else function)
        if key not in self._harmless and self.hooks and self._is_foreign(function, key):
            frame = sys._getframe(1)
            self._open.add((address_of(frame), site))
            self.hooks.look_before(frame)
        return callee

    def _is_foreign(self, callee: Any, key: int) -> bool:
        if callee is None:  # it is not known
            return True
        if self.sign != CALLED or not callable(callee):
            return may_write_if_handed_on(callee)
        if not is_harmless_call(callee):
            return True
        is_method = type(callee) is BuiltinFunctionType and not is_a(callee.__self__, ModuleType)
        if (is_method or is_a(callee, (type, FunctionType))) and len(self._harmless) < _MOST_KNOWN:
            self._harmless.add(key)
        return False

    def ends(self, result: object, site: int) -> object:
        if self._open and (call := (address_of(frame := sys._getframe(1)), site)) in self._open:
            self._open.discard(call)
            self.hooks.look_after(frame)
        return result

    def handed(self, function: object, taker: str) -> object:
        """As to `map`, which calls it at any later time."""
        if self.hooks and may_write_if_handed_on(function):
            self.hooks.unleashed(sys._getframe(1), f"a function that `{taker}` calls")
        return function

    def __reduce__(self) -> tuple[object, ...]:
        return CallCheck, (self.sign, None)


def new_check(sign: Sign, hooks: WriteHooks) -> WriteCheck:
    return (CallCheck if sign[0] is How.FOREIGN else WriteCheck)(sign, hooks)
