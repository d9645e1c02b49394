"""The part of a reload that updates the edited module's names, and then the modules that read them."""

import ast
import dis
import re
from contextlib import suppress
from functools import cached_property
from types import CodeType
from typing import Any

from ....breakpoints.lines import split_lines
from ....breakpoints.syntax import BAD_SOURCE
from ...runtime.threads import running_frames
from ...tracing.code_index import CodeIndex
from ...tracing.script import Script
from .execution import Executor
from .importers import update_importers
from .namespace import Namespace
from .outline_diff import Diff
from .signatures import Signatures
from .statements import BodyUpdate, Context
from .transaction import CannotReload, Transaction
from .trees import skeleton, span

_WORD = re.compile(r"\w+")


class ModuleUpdate:
    def __init__(self, index: CodeIndex, signatures: Signatures, transaction: Transaction) -> None:
        self._index, self._signatures, self._transaction = index, signatures, transaction
        self._modules: list[dict[str, Any]] = []
        self._words: set[str] = set()
        self._words_of: object = None

    def apply(self, script: Script, module: dict[str, Any], diff: Diff, text: str) -> None:
        transaction, lines = self._transaction, split_lines(text)

        def may_be_affected(node: ast.stmt) -> bool:
            return self._mentions_change(" ".join(lines[n - 1] for n in span(node)))

        self._modules.append(module)
        reached = self._line_reached(script, module)
        context = Context(diff, Executor(diff), self._signatures, self._is_used, may_be_affected, reached)
        BodyUpdate(context, Namespace(transaction, module), diff.old_tree.body, diff.tree.body).apply()
        while transaction.at_end:
            transaction.at_end.pop(0)()
        for old, new in diff.pairs.items():
            if isinstance(new, ast.ClassDef) and new in diff.edited and new not in context.seen:
                if skeleton(old) != skeleton(new):
                    text = f"a class {new.name} that was made already takes only the changes in its methods' bodies"
                    transaction.wait(new.lineno, text)
        update_importers(self._index, module, transaction)

    def follow(self, script: Script, module: dict[str, Any]) -> None:
        """For a file that is not edited, and may have computed something from one that is."""
        if script.text and self._mentions_change(script.text):
            self._transaction.other_file = script.name
            try:
                with suppress(*BAD_SOURCE):
                    self.apply(script, module, Diff(script.text, script.text, script.filename), script.text)
            except CannotReload as error:
                raise CannotReload(0, f"in {script.name}, {error}") from error
            self._transaction.other_file = ""

    def _mentions_change(self, text: str) -> bool:
        transaction = self._transaction
        names = transaction.names()
        if self._words_of != (state := (len(names), len(transaction.functions), len(self._modules))):
            self._words_of, self._words = state, names | {it.__name__ for it in transaction.functions}
            self._words |= {name[name.index("__", 1) :] for name in names if "__" in name[1:-2]}  # private
            for module in self._modules if self._words else ():
                acts_anew = Namespace(transaction, module).acts_anew
                self._words |= {name for name, value in list(module.items()) if acts_anew(value)}
        return bool(self._words) and not self._words.isdisjoint(_WORD.findall(text))

    def _line_reached(self, script: Script, module: dict[str, Any]) -> int:
        for frame in running_frames():
            code = frame.f_code
            if frame.f_globals is module and (code.co_name, code.co_filename) == (
                "<module>",
                script.filename,
            ):
                return self._index.info(code).script.newest_line(self._index.line_of(frame))
        return 0

    def _is_used(self, name: str) -> bool:
        return name in self._used

    @cached_property
    def _used(self) -> set[str]:
        codes = (frame.f_code for frame in running_frames())
        return {name for code in codes if self._index.is_game_code(code) for name in _loaded_names(code)}


def _loaded_names(code: CodeType) -> list[str]:
    """Names that the code reads. A module's top level also has those that it only defines."""
    return [
        each.argval
        for each in dis.get_instructions(code)
        if each.opname.startswith("LOAD_") and each.opcode in dis.hasname
    ]
