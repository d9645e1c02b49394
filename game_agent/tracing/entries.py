"""Where each statement begins in a code object.

Line events are too many: a wrapped call and a `with` come back to their first line, and a
comprehension loops on it. Breakpoints and steps only count an event at one of these offsets.
"""

import dis
from collections import defaultdict
from types import CodeType, FrameType

from ...breakpoints.lines import MODULE, Scope, Statement
from ..runtime.threads import AnyFrame

TRIGGER_LINES = 1_000_000  # added to the line of compiled-in code, so that it is never taken for the game's

_RETURNS = ("RETURN_VALUE", "RETURN_CONST")
_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_NO_FALL_THROUGH = frozenset((*_RETURNS, *_JUMPS, "RAISE_VARARGS", "RERAISE"))
_BRANCHES = frozenset((*dis.hasjrel, *dis.hasjabs))
_OUTSIDE = Statement(0, 0)


def current_operation(frame: AnyFrame) -> str:
    return dis.opname[frame.f_code.co_code[max(frame.f_lasti, 0)]]


def has_returned(frame: FrameType) -> bool:
    return current_operation(frame) in _RETURNS


def is_in_trigger(frame: FrameType | None) -> bool:
    """Whether this frame or a caller is running a compiled-in condition."""
    while frame:
        if (frame.f_lineno or 0) >= TRIGGER_LINES:
            return True
        frame = frame.f_back
    return False


def statement_entries(code: CodeType, scope: Scope) -> dict[int, int]:
    """Offsets at which a statement starts to run, each with the statement's first line."""
    flow = _Flow(code, scope)
    entries: dict[int, int] = {}
    signatures: dict[int, object] = {}
    for instruction in flow.instructions:
        statement = flow.statements[instruction.offset]
        if statement is None or statement is _OUTSIDE or not flow.enters(instruction.offset, statement):
            continue
        # The compiler copies `finally` blocks, and a copy starts as the first does. A way back in does not.
        signature = flow.signature(instruction.offset)
        is_start = signatures.setdefault(statement.first, signature) == signature
        if is_start or statement.loops or instruction.opname == "FOR_ITER":
            entries[instruction.offset] = statement.first
    for jump in flow.instructions:
        statement = flow.statements[jump.offset]
        if jump.opname == "JUMP_BACKWARD" and statement and entries.get(jump.argval) == statement.first:
            if statement.holds_body:  # from 3.12, settrace reports a one-line loop's turn at the jump
                entries[jump.offset] = statement.first
            elif jump.argval != jump.offset:  # from one of a loop's entries to another is one turn
                entries.pop(jump.offset, None)
    return entries


def entries_after(code: CodeType, scope: Scope, entries: dict[int, int]) -> dict[int, set[int] | None]:
    """By a statement's first line: the entries that can come next. None if the call can leave first."""
    flow = _Flow(code, scope)
    onward, starts = flow.ways_on(code), defaultdict(list)
    for offset, statement in flow.statements.items():
        starts[statement.first if statement else 0].append(offset)
    leaving = {each.offset for each in flow.instructions if each.opname in (*_RETURNS, "YIELD_VALUE")}

    def after(line: int) -> set[int] | None:
        waiting, seen, found = list(starts[line]), set(starts[line]), set()
        while waiting:
            for offset in onward[waiting.pop()]:
                if offset in entries:
                    found.add(offset)
                elif offset not in seen:
                    seen.add(offset)
                    waiting.append(offset)
        return found if leaving.isdisjoint(seen) else None

    return {line: after(line) for line in set(entries.values())}


def instructions_ahead(frame: AnyFrame) -> list[dis.Instruction]:
    """Those that a call can still come to, by an exception too."""
    flow = _Flow(frame.f_code, Scope(MODULE, 0))
    onward, seen = flow.ways_on(frame.f_code), set[int]()
    waiting = [max((it.offset for it in flow.instructions if it.offset <= frame.f_lasti), default=0)]
    while waiting:
        waiting += (news := set(onward[waiting.pop()]) - seen)
        seen |= news
    return [each for each in flow.instructions if each.offset in seen]


class _Flow:
    def __init__(self, code: CodeType, scope: Scope) -> None:
        self.instructions = list(dis.get_instructions(code))
        self._at = {instruction.offset: instruction for instruction in self.instructions}
        by_line = {line: each for each in scope.statements for line in range(each.first, each.last + 1)}
        start = next((each.offset for each in self.instructions if each.opname == "RESUME"), -1)
        self.statements: dict[int, Statement | None] = {}  # None where an instruction has no line
        self._sources: dict[int, list[int]] = defaultdict(list)
        before = None
        for instruction in self.instructions:
            offset = instruction.offset
            line = instruction.positions.lineno if instruction.positions else None
            if offset <= start or (line is None and instruction.opname == "PUSH_EXC_INFO"):
                self.statements[offset] = _OUTSIDE
            elif line is None or (line <= scope.header_last and line not in by_line):
                self.statements[offset] = None  # code that a library puts in may have the `def`'s line
            else:
                self.statements[offset] = by_line.get(line, _OUTSIDE)
            if before and before.opname not in _NO_FALL_THROUGH:
                self._sources[offset].append(before.offset)
            if instruction.opcode in _BRANCHES:
                self._sources[instruction.argval].append(offset)
            before = instruction

    def ways_on(self, code: CodeType) -> dict[int, list[int]]:
        """From each instruction, by an exception too."""
        onward = defaultdict(list)
        for offset, sources in self._sources.items():
            for source in sources:
                onward[source].append(offset)
        for handler in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
            for offset in range(handler.start, handler.end, 2):
                onward[offset].append(handler.target)
        return onward

    def enters(self, offset: int, statement: Statement) -> bool:
        waiting, seen = list(self._sources[offset]), set()
        while waiting:
            source = waiting.pop()
            if source in seen:
                continue
            seen.add(source)
            if self.statements[source] is None:
                waiting += self._sources[source]
            elif self.statements[source] is not statement:
                return True
            elif statement.loops and statement.holds_body and source >= offset:
                if "NO_INTERRUPT" not in self._at[source].opname:  # that one is an `await`
                    return True
        return False

    def signature(self, offset: int) -> object:
        while self._at[offset].opname == "EXTENDED_ARG":
            offset += 2
        instruction = self._at[offset]
        return instruction.opname.split("_")[:2], instruction.positions
