"""Gives the functions of libraries their tripwires, and says which code without any may write."""

import dis
from collections.abc import Iterable, Iterator
from functools import partial
from operator import is_
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from ....breakpoints.lines import MODULE
from ...breakpoints.table import BreakpointTable
from ...inspection.attributes import address_of
from ...runtime.glimpses import running_glimpses
from ...runtime.heap import all_objects
from ...runtime.threads import AnyFrame
from ...tracing.code_index import CodeIndex
from ...tracing.entries import instructions_ahead
from ...tracing.replace import replace_in_functions, replace_in_parents, sees_all_functions, suspended_frame
from ...tracing.script import scope_of, walk_codes
from .libraries import is_roaming_namespace
from .statements import ATTRIBUTE_SETTERS, RAW_SETTERS, How, Sign
from .wiring import CAN_WIRE, IN_PLACE_OPERATORS, ITEM_WRITES, NAMED_WRITES, original_of, wired

_RESUMABLE = frozenset(map(address_of, (GeneratorType, CoroutineType, AsyncGeneratorType)))
_WRITE_ANYTHING = ("exec", "eval", "vars", "__dict__", *ATTRIBUTE_SETTERS, *RAW_SETTERS)


class LibraryCode:
    """The watches' lock guards it."""

    def __init__(self, index: CodeIndex, table: BreakpointTable) -> None:
        self.is_wired = False
        self.is_stale = False  # there may be new functions
        self.doubt = ""  # why a write may trip nothing
        self._index, self._table = index, table
        self._signs: set[Sign] = set()
        self._bare: list[CodeType] = []  # that has to stay as it is

    def wire(self, signs: set[Sign]) -> None:
        """`signs` are those of the writes that matter."""
        if self.is_stale or self.doubt or not self.is_wired or not signs <= self._signs:
            self.is_wired, self.is_stale, self._signs, self._bare = True, False, signs, []
            if not (CAN_WIRE and sees_all_functions()):
                self.doubt = "it may be written with no check by a library, whose code has to stay as it is"
                return
            copies: dict[int, CodeType] = {}
            for function in self._functions():
                if (copy := self._copy_of(code := function.__code__, copies)) is not code:
                    function.__code__ = copy
            name = next((code.co_qualname for code in self._unwired_writers()), "")
            self.doubt = name and f"it may be written with no check by a library's `{name}`"

    def unwire(self) -> None:
        """A copy stays while a breakpoint may be placed in it."""
        for function in self._functions() if self.is_wired else ():
            if (original := original_of(function.__code__)) and self._table.may_copy(original):
                function.__code__ = original
        self.is_wired, self.doubt, self._bare = False, "", []

    def put_back(self, held: CodeType) -> None:
        """The game is about to read that copy."""
        swaps = [(copy, original) for copy in walk_codes([held]) if (original := original_of(copy))]
        for _, original in swaps:
            self._table.hold(original, like=held)
        replace_in_parents(swaps, self._index.info(held).script.codes())
        replace_in_functions(swaps)
        self.is_stale = True

    def _functions(self) -> Iterator[FunctionType]:
        by_namespace: dict[int, bool] = {}
        for weak in all_objects(partial(is_, FunctionType), weakly=True):
            if function := weak():
                if (key := address_of(function.__globals__)) not in by_namespace:
                    by_namespace[key] = is_roaming_namespace(function.__globals__)
                if by_namespace[key] and not self._index.is_game_code(function.__code__):
                    yield function

    def _copy_of(self, code: CodeType, copies: dict[int, CodeType]) -> CodeType:
        if original_of(code):
            self._bare += (each for each in walk_codes([code]) if not original_of(each))
            return code
        if not self._table.may_copy(code):
            self._bare.append(code)
            return code
        if (key := address_of(code)) not in copies:
            constants = [self._copy_of(it, copies) if type(it) is CodeType else it for it in code.co_consts]
            copies[key] = copy = wired(code, constants)
            self._index.info(copy, self._index.info(code).script).script.remember([copy])  # for breakpoints
        return copies[key]

    def _unwired_writers(self) -> Iterator[CodeType]:
        bare = (code for code in self._bare if code.co_name != "__annotate__")  # which fills only a new dict
        yield from (code for code in bare if self._may_write(dis.get_instructions(code)))
        for frame in self._unwired_calls():
            ahead = instructions_ahead(frame)
            is_loading = scope_of(frame.f_code) == MODULE and any(type(it.argval) is CodeType for it in ahead)
            if is_loading or self._may_write(ahead):
                yield frame.f_code

    def _unwired_calls(self) -> Iterator[AnyFrame]:
        """They had begun, as an engine's loop has."""
        resumable = all_objects(_RESUMABLE.__contains__, key=address_of, weakly=True)
        frames: list[Any] = [*running_glimpses(), *(suspended_frame(weak()) for weak in resumable)]
        for frame in filter(None, frames):
            if is_roaming_namespace(frame.f_globals):
                if not (original_of(frame.f_code) or self._index.is_game_code(frame.f_code)):
                    yield frame

    def _may_write(self, instructions: Iterable[dis.Instruction]) -> bool:
        """Going by the names in them."""
        hows = {how for how, _ in self._signs}
        for each in instructions:
            if type(each.argval) is CodeType:
                writes = self._may_write(dis.get_instructions(each.argval))
            elif each.opname in NAMED_WRITES:
                writes = (How.ATTRIBUTE if "ATTR" in each.opname else How.GLOBAL, each.argval) in self._signs
            elif each.opcode in dis.hasname:
                calls = (How.METHOD, each.argval), (How.FUNCTION, each.argval)
                writes = each.argval in _WRITE_ANYTHING or not self._signs.isdisjoint(calls)
            elif each.opname == "BINARY_OP":
                writes = each.arg in IN_PLACE_OPERATORS and How.IN_PLACE in hows
            else:
                writes = each.opname in ITEM_WRITES and not hows.isdisjoint((How.ITEM, How.INDEX, How.KEY))
            if writes:
                return True
        return False
