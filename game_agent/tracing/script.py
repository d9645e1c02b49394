"""One text of one file, and the code objects that the game made from it."""

import inspect
import itertools
import linecache
import os
import zipimport
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from types import CodeType
from weakref import WeakValueDictionary, ref

from ...breakpoints.lines import MODULE, Outline, Scope, ScopeKey, Statement, split_lines
from ...breakpoints.matching import Spellings, folded_name, split_path
from ...breakpoints.syntax import BAD_SOURCE
from ..runtime.private_imports import private_imports
from ..runtime.project import Project, Provenance
from .pieces import RENPY_PYTHON, Pieces, has_statements, may_be_in_pieces

_numbers = itertools.count(1)


def scope_of(code: CodeType) -> ScopeKey:
    return MODULE if code.co_name == "<module>" else (code.co_name, code.co_firstlineno)


def nested_codes(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if type(constant) is CodeType]


def walk_codes(
    roots: Iterable[CodeType], skips: Callable[[CodeType], bool] = lambda _: False
) -> Iterator[CodeType]:
    seen = set()
    waiting = list(roots)
    while waiting:
        code = waiting.pop()
        if id(code) not in seen and not skips(code):
            seen.add(id(code))
            yield code
            waiting += nested_codes(code)


def read_file(path: str) -> bytes | None:
    with suppress(OSError, ValueError), open(path, "rb", buffering=0) as file:
        return file.readall()
    return None


def text_of(data: bytes) -> str:
    with private_imports():  # it imports `tokenize` at each call
        return decode_source(data)


class Script:
    def __init__(
        self, project: Project, filename: str, path: str, provenance: Provenance, data: bytes | None
    ) -> None:
        self.number = next(_numbers)
        self.filename = filename  # as its code objects have it
        self.path = path  # absolute as of its loading, unless it is a name like <string>
        self.provenance = provenance
        self.data = data
        self.runs = 0
        self.has_own_lines = False  # its code counts lines in a text that is not the file's
        # The newest load. The code of earlier ones lives for as long as the game keeps it.
        self.roots: list[CodeType] = []
        self._others: WeakValueDictionary[int, CodeType] | None = None
        self._by_scope: dict[ScopeKey, list[ref[CodeType]]] | None = None
        self._pieces: Pieces | None = None
        self._project = project
        self.aliases: dict[ScopeKey, ScopeKey] = {}  # of copies with another name: the original's scope
        # After a reload: the script that took its place, and the line there of each line here.
        self.successor: Script | None = None
        self.new_lines: dict[int, int] = {}
        # Whether code among its constants belongs to a successor.
        self.is_foreign: Callable[[CodeType], bool] = lambda _: False

    def __hash__(self) -> int:
        return self.number

    def add_load(self, roots: list[CodeType]) -> None:
        if self.roots:
            self.remember(walk_codes(self.roots, self.is_foreign))
        self.roots, self._by_scope, self._pieces = roots, None, None

    def remember(self, codes: Iterable[CodeType]) -> None:
        if self._others is None:
            self._others = WeakValueDictionary()
        self._others.update((id(code), code) for code in codes)
        self._by_scope = self._pieces = None

    def codes(self) -> list[CodeType]:
        others = (code for ref in self._others.valuerefs() if (code := ref())) if self._others else ()
        return list(walk_codes([*self.roots, *others], self.is_foreign))

    def newest_line(self, line: int) -> int:
        return self.successor.newest_line(self.new_lines.get(line, line)) if self.successor else line

    def own_line(self, newest_line: int) -> int | None:
        """The line here that has become that line of the newest text."""
        if not self.successor:
            return newest_line
        line = self.successor.own_line(newest_line)
        return max((old for old, new in self.new_lines.items() if new == line), default=None)

    def scope_of(self, code: CodeType) -> ScopeKey:
        """A library that compiles a function again may leave out its decorators, which moves its start."""
        key = name, line = scope_of(code)
        if key in self.aliases:
            return self.aliases[key]
        if name[0] == "<" or name == "__annotate__" or key in self.outline.scopes:
            return key
        named = (scope for scope in self.outline.scopes.values() if scope.key[0] == name)
        return next((scope.key for scope in named if scope.key[1] <= line <= scope.header_last), key)

    def codes_of(self, scope: ScopeKey) -> list[CodeType]:
        if self._by_scope is None:
            by_scope = defaultdict(list)
            for code in self.codes():
                by_scope[self.scope_of(code)].append(ref(code))
            self._by_scope = by_scope
        return [live for weak in self._by_scope.get(scope, ()) if (live := weak())]

    @cached_property
    def name(self) -> str:
        return self.path if self.path.startswith("<") else self._project.short_name(self.path)

    @cached_property
    def file_names(self) -> set[str]:
        is_link = self.provenance is Provenance.GAME and os.path.islink(self.path)
        return set(map(folded_name, [self.path, os.path.realpath(self.path)] if is_link else [self.path]))

    @cached_property
    def spellings(self) -> Spellings:
        full = {self.path} if self.path.startswith("<") else {self.path, os.path.realpath(self.path)}
        relative = self._project.import_relative(self.path)
        return Spellings(tuple(map(split_path, full)), relative, self.provenance is not Provenance.GAME)

    @cached_property
    def text(self) -> str | None:
        data = read_file(self.path) if self.data is None else self.data
        if data is None:
            with suppress(ImportError, OSError):
                data = zipimport.zipimporter(os.path.dirname(self.path)).get_data(self.path)
        if data is None:
            cached = linecache.cache.get(self.filename, ())  # where generated code leaves its text
            return "".join(cached[2]) if len(cached) == 4 else None
        with suppress(*BAD_SOURCE, LookupError):
            return text_of(data)
        return None

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text or "")

    @cached_property
    def is_in_pieces(self) -> bool:
        """Its file is in another language, or is never run as a whole."""
        if self.has_own_lines or not may_be_in_pieces(self.filename):
            return False
        return self.filename.endswith(RENPY_PYTHON) or self._outline_of_text is None

    @property
    def outline(self) -> Outline:
        if not self.is_in_pieces:
            return self._outline_of_text or self._outline_of_code
        if not (pieces := self._pieces):
            codes = (
                it for it in self.codes() if it.co_name in ("<module>", "<lambda>") or it.co_name[0] != "<"
            )
            pieces = self._pieces = Pieces(map(scope_from_code, filter(has_statements, codes)))
        return pieces

    @cached_property
    def _outline_of_text(self) -> Outline | None:
        if self.text is not None:
            with suppress(*BAD_SOURCE):
                return Outline.of_text(self.text)
        return None

    @cached_property
    def _outline_of_code(self) -> Outline:
        named = (code for code in self.codes() if code.co_name == "<module>" or code.co_name[0] != "<")
        return Outline(map(scope_from_code, named))


def scope_from_code(code: CodeType) -> Scope:
    """Without source, each line has to count as a statement."""
    key = scope_of(code)
    lines = sorted({line for _, _, line in code.co_lines() if line})
    body = [line for line in lines if key == MODULE or line != code.co_firstlineno] or lines
    last = max((line for inner in walk_codes([code]) for _, _, line in inner.co_lines() if line), default=0)
    is_function = bool(code.co_flags & inspect.CO_OPTIMIZED)
    header_last = 0 if key == MODULE else code.co_firstlineno
    return Scope(key, last, header_last, is_function, [Statement(line, line) for line in body])
