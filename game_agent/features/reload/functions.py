"""The part of a reload that changes live functions in place."""

import ast
import inspect
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any
from weakref import ref

from ....breakpoints.lines import ScopeKey, first_line
from ...runtime.glimpses import running_glimpses
from ...runtime.threads import renew_turn
from ...tracing.replace import Swaps, code_of_function, code_of_resumable, holders_of, replace_in_parents
from ...tracing.script import nested_codes, scope_of, walk_codes
from .closures import closure_for, install
from .outline_diff import Diff
from .pairing import shuffled_variables
from .signatures import Signature, Signatures
from .transaction import Transaction
from .trees import Function, Scope, dump, name_of, skeleton


class FunctionUpdate:
    """Unchanged functions get new code too, since their lines may have moved.

    `live` is the code of the text that the reload replaces. `older` is what earlier reloads had to leave.
    """

    def __init__(
        self, live: list[CodeType], older: list[CodeType], diff: Diff, transaction: Transaction
    ) -> None:
        self.signatures = Signatures(transaction)
        self._transaction, self._edited = transaction, diff.edited
        self._nodes: dict[int, tuple[Function, Function]] = {}  # by the id of the new code
        self._swaps: Swaps = []
        self._misled: set[int] = set()  # new code that would misread the variables in an old closure
        self._changed: dict[int, CodeType] = {}  # new code
        old_codes, new_codes = (
            _by_node(live, diff.pairs),
            _by_node(walk_codes([diff.root]), diff.pairs.values()),
        )
        for old, new in diff.pairs.items():
            if isinstance(old, Function) and isinstance(new, Function):
                for code in new_codes[new][:1]:
                    self._pair(old, new, code)
                    self._swaps += [(each, code) for each in old_codes[old]]
        paired = {id(old) for old, _ in self._swaps}
        self._unpaired = [code for code in live if id(code) not in paired and _is_function(code)]
        names = {code.co_qualname for code in (*self._changed.values(), *self._unpaired)}
        self._older = [code for code in older if code.co_qualname in names and _is_function(code)]
        self._holders = holders_of([*(old for old, _ in self._swaps), *self._unpaired, *self._older])

    def _pair(self, old: Function, new: Function, code: CodeType) -> None:
        self._nodes[id(code)] = old, new
        if new in self._edited and (type(old), skeleton(old)) != (type(new), skeleton(new)):
            self._changed[id(code)] = code
            self.signatures.changed.add(new)
            if shuffled := set(code.co_cellvars) and shuffled_variables(old, new):
                inner = walk_codes(nested_codes(code))
                self._misled |= {id(each) for each in inner if shuffled.intersection(each.co_freevars)}

    def namespaces(self) -> list[dict[str, Any]]:
        return [it.__globals__ for weak in self._holders if type(it := weak()) is FunctionType]

    def swap_code(self) -> None:
        new_by_old = {id(old): new for old, new in self._swaps}
        keys = [id(code_of_function(weak)) for weak in self._holders]
        counts = Counter(keys)
        for weak, key in zip(self._holders, keys, strict=True):
            renew_turn()
            if (new := new_by_old.get(key)) and (function := weak()):
                self._swap(function, new, is_one_of_many=counts[key] > 1)
                del function
        for signature in self.signatures.by_function.values():
            signature.try_early()

    def _swap(self, function: FunctionType, new: CodeType, *, is_one_of_many: bool) -> None:
        old, closure, nodes = function.__code__, closure_for(function, new), self._nodes[id(new)]
        signature = Signature(function, *nodes, self._transaction) if id(new) in self._changed else None
        is_local = is_one_of_many or "<" in new.co_qualname
        if closure is None or id(new) in self._misled or (signature and is_local and signature.needs_names):
            text = f"{_name(new)} needs values from the call that made it, so only a new one changes"
            self._transaction.wait(new.co_firstlineno, text)
            return
        cells = None if old.co_freevars == new.co_freevars else function.__closure__ or ()
        self._transaction.on_undo(partial(_put_back, ref(function), old, cells))
        install(function, new, closure)
        if signature:
            self._transaction.note_changed(function)
            if signature.differs:
                self.signatures.by_function[function] = signature

    def update_signatures(self) -> None:
        """After the file's assignments have run, since a default may name one."""
        while self.signatures.by_function:
            self.signatures.by_function.popitem()[1].update()

    def finish(self, parents: list[CodeType]) -> None:
        """What cannot be taken back: running frames define the new functions, and the report is written."""
        replace_in_parents([(old, new) for old, new in self._swaps if self._is_drop_in(old, new)], parents)
        running = [frame.f_code for frame in running_glimpses()]
        suspended = list(filter(None, map(code_of_resumable, self._holders)))
        inner = [each for code in running + suspended for each in nested_codes(code)]
        keepers = {
            "is defined by a call that has begun": [each for each in inner if "<" in each.co_qualname],
            "has a live generator": suspended,
            "is running": running,
        }
        reasons = {id(code): reason for reason, codes in keepers.items() for code in codes}
        for new in self._changed.values():
            self._transaction.tell(new.co_firstlineno, f"changed {_name(new)}")
            olds = [old for old, each in self._swaps if each is new]
            olds += [old for old in self._older if old.co_qualname == new.co_qualname]
            for reason in filter(None, map(reasons.get, map(id, olds))):
                text = f"{_name(new)} {reason}, which keeps the old code; the next call has the new"
                self._transaction.wait(new.co_firstlineno, text)
        self._name_left_behind()

    def _name_left_behind(self) -> None:
        """Functions that the game still holds, and that have no pair in the new text."""
        older, transaction = set(map(id, self._older)), self._transaction
        left = older | set(map(id, self._unpaired))
        for code in map(code_of_function, holders_of([*self._unpaired, *self._older])):
            if code and id(code) in left:
                if id(code) in older:
                    transaction.wait(0, f"a stored {_name(code)} from an earlier text keeps its code")
                elif _name(code) not in transaction.named:
                    text = f"a stored {_name(code)} from the old line {code.co_firstlineno} keeps its code"
                    transaction.wait(0, f"{text}, since no new one is clearly the same function")

    def _is_drop_in(self, old: CodeType, new: CodeType) -> bool:
        """The old code around it still builds its closure and its defaults."""
        before, after = self._nodes[id(new)]
        if id(new) in self._misled or (id(new) in self._changed and dump(before.args) != dump(after.args)):
            return False
        return old.co_freevars == new.co_freevars


def _put_back(weak: ref[FunctionType], code: CodeType, cells: tuple[CellType, ...] | None) -> None:
    """`cells` is None where the function has kept its own."""
    if function := weak():
        install(function, code, (function.__closure__ or ()) if cells is None else cells)


def _is_function(code: CodeType) -> bool:
    is_written = code.co_name == "<lambda>" or (
        code.co_name.isidentifier() and code.co_name != "__annotate__"
    )
    return is_written and bool(code.co_flags & inspect.CO_OPTIMIZED)


def _name(code: CodeType) -> str:
    return code.co_qualname.replace(".<locals>", "")


def _by_node(codes: Iterable[CodeType], nodes: Iterable[Scope]) -> dict[Scope, list[CodeType]]:
    by_key: dict[ScopeKey, list[Scope]] = defaultdict(list)
    for node in nodes:
        by_key[name_of(node), first_line(node)].append(node)
    found = defaultdict(list)
    for code in codes:
        for node in by_key.get(scope_of(code), ()):
            if not isinstance(node, ast.Lambda) or _is_code_of(node, code):
                found[node].append(code)
    return found


def _is_code_of(node: ast.Lambda, code: CodeType) -> bool:
    """Lambdas can share a line, so it goes by columns: the code is in this body, and in no inner one."""
    places = [
        ((line, column), (last, end))
        for line, last, column, end in code.co_positions()
        if line and last and column is not None and end and line <= (node.end_lineno or 0)
    ]
    places = [each for each in places if each != _extent(node)]

    def holds(each: ast.Lambda) -> bool:
        start, stop = _extent(each.body)
        return all(start <= first and last <= stop for first, last in places)

    inner = (each for each in ast.walk(node.body) if isinstance(each, ast.Lambda))
    return bool(places) and holds(node) and not any(map(holds, inner))


def _extent(node: ast.expr) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
