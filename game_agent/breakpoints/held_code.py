"""The code objects that the game has got hold of, to read, copy, save or compile them.

Such code must stay as Python compiled it, so no breakpoint is compiled into it. Python tells of each
read of `__code__` before it gives the answer, which leaves time to put the original back.
"""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from threading import get_ident
from types import CodeType, FrameType, FunctionType
from typing import Any
from weakref import ref

from ..runtime import audit
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent, in_agent, is_agent_frame
from ..tracing.script import walk_codes
from .hits import Site
from .triggers import Check

# Packages that run a function as machine code, each with what to tell the user.
_COMPILERS = {"numba": "Numba compiles this function, so it stops only with NUMBA_DISABLE_JIT=1"}
_SAME_IN_A_COPY = (
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_flags", "co_filename"),
    *("co_firstlineno", "co_name", "co_qualname", "co_varnames", "co_freevars", "co_cellvars"),
)


class HeldCode:
    """`on_held` gets the code, and whether it is going into a function, before the game's call goes on."""

    def __init__(self, patcher: Patcher, on_held: Callable[[CodeType, bool], object]) -> None:
        self._on_held = on_held
        self._held: dict[int, tuple[ref[CodeType], str]] = {}
        patcher.audit(audit.CODE_READ, self._on_read)
        patcher.audit("object.__setattr__", self._on_write)
        patcher.audit("function.__new__", self._on_new_function)
        patcher.audit("marshal.dumps", self._on_marshal)

    def __contains__(self, code: CodeType) -> bool:
        return id(code) in self._held

    def warning(self, code: CodeType) -> str:
        """Why a breakpoint in it may never fire."""
        return self._held.get(id(code), (None, ""))[1]

    def add(self, code: CodeType, warning: str = "") -> None:
        key, held = id(code), self._held
        held[key] = ref(code, lambda _: held.pop(key, None)), warning or self.warning(code)

    def _on_read(self, owner: object, name: str) -> None:
        if type(owner) is FunctionType and get_ident() not in in_agent:
            reader = sys._getframe(2).f_back  # past the guard and the audit hook
            package = str(reader.f_globals.get("__name__")).partition(".")[0] if reader else ""
            if package in _COMPILERS or not (reader and _only_describes(reader, package)):
                with InAgent():
                    self._hold(owner.__code__, warning=_COMPILERS.get(package, ""))

    def _on_write(self, owner: object, name: str, value: object) -> None:
        if name == "__code__" and type(value) is CodeType:
            self._on_new_function(value)

    def _on_new_function(self, code: CodeType) -> None:
        if get_ident() not in in_agent:
            self._hold(code, will_run=True)

    def _on_marshal(self, value: object, version: int) -> None:
        """A module's code holds its functions' copies. One that is on its way to a .pyc has none yet."""
        if get_ident() not in in_agent:
            for code in list(walk_codes(_codes_in([value], depth=2))):
                if any(issubclass(kind, Site | Check) for kind in map(type, code.co_consts)):
                    self._hold(code)

    def _hold(self, code: CodeType, *, will_run: bool = False, warning: str = "") -> None:
        if code not in self or (warning and not self.warning(code)):
            for each in walk_codes([code]):
                self.add(each, warning)
            self._on_held(code, will_run)


def _only_describes(reader: FrameType, package: str) -> bool:
    """As `inspect.signature` and `update.__code__.co_argcount` do. A copy gives them the same answers."""
    if package == "inspect" or is_agent_frame(reader):
        return True
    code = reader.f_code
    rest = code.co_code[reader.f_lasti + 2 :].lstrip(b"\0")  # past the inline caches
    if not rest or dis.opname[rest[0]] != "LOAD_ATTR":
        return False
    return code.co_names[rest[1] >> (sys.version_info >= (3, 12))] in _SAME_IN_A_COPY


def _codes_in(values: Iterable[Any], depth: int) -> Iterator[CodeType]:
    for value in values:
        if type(value) is CodeType:
            yield value
        elif depth and type(value) in (tuple, list, dict):
            yield from _codes_in(list(value.values() if type(value) is dict else value), depth - 1)
