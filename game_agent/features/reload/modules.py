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
from ...runtime.classes import address_of
from ...runtime.glimpses import running_glimpses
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
        self._sources: set[str] = set()  # the modules that a change can be imported from
        self._words: set[str] = set()  # the names of all that has changed
        self._words_of: object = None

    def apply(self, script: Script, module: dict[str, Any], diff: Diff, text: str) -> None:
        transaction, lines = self._transaction, split_lines(text)

        def may_be_affected(node: ast.stmt) -> bool:
            return self._mentions_change(" ".join(lines[n - 1] for n in span(node)), module)

        reached = self._line_reached(script, module)
        context = Context(diff, Executor(diff), self._signatures, self._is_used, may_be_affected, reached)
        BodyUpdate(context, Namespace(transaction, module), diff.old_tree.body, diff.tree.body).apply()
        while transaction.at_end:
            transaction.at_end.pop(0)()
        for old, new in diff.pairs.items():
            if isinstance(new, ast.ClassDef) and new in diff.edited and new not in context.seen:
                if skeleton(old) != skeleton(new):
                    text = f"a {new.name} that exists takes only the changes in its methods' bodies"
                    transaction.wait(new.lineno, text)
        update_importers(self._index, module, transaction)
        self._add_source(module)

    def follow(self, script: Script, module: dict[str, Any]) -> None:
        """For a file that is not edited, and may have computed something from one that is."""
        text = script.text or ""
        is_linked = any(name in text and re.search(rf"\b{re.escape(name)}\b", text) for name in self._sources)
        if not is_linked and not self._transaction.before(module):
            return
        if self._mentions_change(text, module):
            self._transaction.other_file = script.name
            try:
                with suppress(*BAD_SOURCE):
                    self.apply(script, module, Diff(text, text, script.filename), text)
            except CannotReload as error:
                raise CannotReload(0, f"in {script.name}, {error}") from error
            self._transaction.other_file = ""
        elif "import *" in text:
            self._add_source(module)

    def _add_source(self, module: dict[str, Any]) -> None:
        if self._learn(module):
            self._sources.add(str(module.get("__name__")).rpartition(".")[2])

    def _mentions_change(self, text: str, module: dict[str, Any]) -> bool:
        words = self._learn(module)
        return bool(words) and not words.isdisjoint(_WORD.findall(text))

    def _learn(self, module: dict[str, Any]) -> set[str]:
        transaction = self._transaction
        names = transaction.names()
        if self._words_of != (state := (len(names), len(transaction.function_names), id(module))):
            self._words_of = state
            self._words |= names | set(transaction.function_names)
            self._words |= {name[name.index("__", 1) :] for name in names if "__" in name[1:-2]}  # private
            acts_anew = Namespace(transaction, module).acts_anew
            self._words |= {name for name, value in list(module.items()) if self._words and acts_anew(value)}
        return self._words

    def _line_reached(self, script: Script, module: dict[str, Any]) -> int:
        for frame in running_glimpses():
            code = frame.f_code
            is_top_level = (code.co_name, code.co_filename) == ("<module>", script.filename)
            if is_top_level and frame.globals_address == address_of(module):
                return self._index.info(code).script.newest_line(self._index.line_of(frame))
        return 0

    def _is_used(self, name: str) -> bool:
        return name in self._used

    @cached_property
    def _used(self) -> set[str]:
        codes = (frame.f_code for frame in running_glimpses())
        return {name for code in codes if self._index.is_game_code(code) for name in _loaded_names(code)}


def _loaded_names(code: CodeType) -> list[str]:
    """Names that the code reads. A module's top level also has those that it only defines."""
    return [
        each.argval
        for each in dis.get_instructions(code)
        if each.opname.startswith("LOAD_") and each.opcode in dis.hasname
    ]
