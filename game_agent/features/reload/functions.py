"""The part of a reload that changes live functions in place."""

from functools import partial
from types import CodeType, FunctionType
from typing import Any

from ....breakpoints.lines import scope_key
from ....protocol.messages.live import Remark
from ...runtime.threads import running_frames
from ...tracing.replace import Swaps, holders_of, replace_in_parents, suspended_frame
from ...tracing.script import walk_codes
from .closures import closure_for, install
from .lambdas import by_scope, lambda_swaps, placeless
from .outline_diff import Diff, Function, dump
from .signatures import Signature
from .transaction import Transaction


class FunctionUpdate:
    """Unchanged functions get new code too, since their lines may have moved."""

    def __init__(self, live: list[CodeType], diff: Diff, transaction: Transaction) -> None:
        self._transaction, self._edited = transaction, diff.edited
        self._nodes: dict[int, tuple[Function, Function]] = {}  # by the id of the new code
        self._swaps: Swaps = lambda_swaps(live, diff)
        self._signatures: list[Signature] = []
        old_codes, new_codes = by_scope(live), by_scope(walk_codes([diff.root]))
        for old, new in diff.pairs:
            if isinstance(old, Function) and isinstance(new, Function):
                for code in new_codes[scope_key(new)][:1]:
                    self._nodes[id(code)] = old, new
                    self._swaps += [(each, code) for each in old_codes[scope_key(old)]]
        self._holders = holders_of([old for old, _ in self._swaps])

    def namespaces(self) -> list[dict[str, Any]]:
        return [holder.__globals__ for holder in self._holders if type(holder) is FunctionType]

    def swap_code(self) -> None:
        new_by_old = {id(old): new for old, new in self._swaps}
        for function in self._holders:
            if type(function) is FunctionType and (new := new_by_old.get(id(function.__code__))):
                self._swap(function, new)
        for signature in self._signatures:
            signature.try_early()

    def _swap(self, function: FunctionType, new: CodeType) -> None:
        old, closure, nodes = function.__code__, closure_for(function, new), self._nodes.get(id(new))
        may_differ = nodes and (nodes[1] in self._edited or function.__defaults__ or function.__kwdefaults__)
        signature = Signature(function, *nodes, self._transaction) if nodes and may_differ else None
        fits = signature.is_possible if signature else _arity(old) == _arity(new)
        if closure is None or not fits:
            text = f"{_name(new)} needs values from the call that made it, so only a new one changes"
            self._transaction.waiting.append(Remark(new.co_firstlineno, text))
            return
        self._transaction.on_undo(partial(install, function, old, function.__closure__ or ()))
        install(function, new, closure)
        self._signatures += [signature] if signature else []

    def update_signatures(self, reassigned: set[str]) -> None:
        """After the file's assignments have run again, since a default may name one."""
        for signature in self._signatures:
            signature.update(reassigned)

    def finish(self, parents: list[CodeType]) -> None:
        """What cannot be taken back: running frames define the new functions, and the report is written."""
        replace_in_parents([(old, new) for old, new in self._swaps if self._is_drop_in(old, new)], parents)
        running = {id(frame.f_code) for frame in running_frames()}
        suspended = {id(frame.f_code) for holder in self._holders if (frame := suspended_frame(holder))}
        for old, new in self._swaps:
            if not self._has_changed(old, new):
                continue
            self._transaction.changed.append(Remark(new.co_firstlineno, f"changed {_name(new)}"))
            if id(old) in running or id(old) in suspended:
                what = "is running" if id(old) in running else "has a live generator"
                text = f"{_name(new)} {what}, which keeps the old code; the next call has the new"
                self._transaction.waiting.append(Remark(new.co_firstlineno, text))

    def _has_changed(self, old: CodeType, new: CodeType) -> bool:
        if nodes := self._nodes.get(id(new)):
            return nodes[1] in self._edited and _own_text(nodes[0]) != _own_text(nodes[1])
        return placeless(old) != placeless(new)

    def _is_drop_in(self, old: CodeType, new: CodeType) -> bool:
        """The old code around it still builds its closure and its defaults."""
        nodes = self._nodes.get(id(new))
        if nodes and nodes[1] in self._edited and dump([nodes[0].args]) != dump([nodes[1].args]):
            return False
        return old.co_freevars == new.co_freevars and _arity(old) == _arity(new)


def _arity(code: CodeType) -> tuple[int, int]:
    return code.co_argcount, code.co_kwonlyargcount


def _name(code: CodeType) -> str:
    return code.co_qualname.replace(".<locals>", "")


def _own_text(node: Function) -> str:
    return f"{type(node)}{dump([node.args, *node.body])}"
