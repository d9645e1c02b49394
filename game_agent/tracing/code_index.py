"""Every script that the game has loaded, and what we know of each code object."""

import gc
import os
import re
import sys
from ast import AST
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from types import CodeType, FunctionType
from typing import Any
from weakref import ref

from ...breakpoints.lines import Scope
from ...breakpoints.matching import folded_name
from ...breakpoints.syntax import FILENAME
from ..runtime import forks
from ..runtime.classes import address_of
from ..runtime.glimpses import running_glimpses
from ..runtime.hooks import Hook
from ..runtime.project import Project, Provenance
from ..runtime.threads import AnyFrame, stack_of
from .entries import TRIGGER_LINES, entries_after, statement_entries
from .pieces import keeps_lines, may_be_in_pieces
from .replace import all_of_type
from .script import Script, read_file, scope_from_code, scope_of, walk_codes

_IS_A_SCRIPT = re.compile(rb"\n|\b(lambda|def)\b")  # of a text: it has lines, or its code may run later
_MOST_TEXTS = 1000  # compiled, and not yet run
_SCRIPTS_BEFORE_SWEEP = 64
_QUIET_SECONDS = 0.2  # with no new module
_MOST_UNREAD = 5000
_READS_IN_A_POLL = 50


class CodeInfo:
    def __init__(self, code: CodeType, script: Script, on_death: Callable[[Any], object]) -> None:
        self.code = ref(code, on_death)
        self.script = script
        self.sites: dict[int, list[Any]] = {}  # of the breakpoints that are placed by events, by offset
        self.reported: frozenset[int] = frozenset()  # entries that a feature has asked to hear of

    def statement_at(self, line: int) -> int:
        """The first line of the one that spans this line, or 0."""
        position = bisect_right(self._statement_lines, line)
        return self._statement_lines[position - 1] if position else 0

    def entry_of(self, statement: int) -> int:
        return min(self.entries_by_line.get(statement, ()))

    @cached_property
    def entries_by_line(self) -> dict[int, list[int]]:
        by_line: dict[int, list[int]] = {}
        for offset, line in self.entries.items():
            by_line.setdefault(line, []).append(offset)
        return by_line

    @cached_property
    def _statement_lines(self) -> list[int]:
        return sorted(set(self.entries.values()))

    @cached_property
    def entries(self) -> dict[int, int]:
        code = self.code()
        assert code, "only asked about live code"
        name = self.script.aliases.get(scope_of(code), scope_of(code))[0]
        is_generated = name.startswith("<") or name == "__annotate__"
        if is_generated and name not in ("<module>", "<lambda>"):
            return {}  # a comprehension or the like is part of the statement around it
        return statement_entries(code, self._scope_of(code))

    @cached_property
    def next_entries(self) -> dict[int, set[int] | None]:
        code = self.code()
        return entries_after(code, self._scope_of(code), self.entries) if code and self.entries else {}

    def _scope_of(self, code: CodeType) -> Scope:
        if self.script.is_in_pieces:
            return scope_from_code(code)
        outline, key = self.script.outline, self.script.scope_of(code)
        return outline.scopes.get(key) or outline.lambdas.get(key) or scope_from_code(code)


class CodeIndex:
    def __init__(self, project: Project) -> None:
        # On the thread that is about to run that code. A file of the game's comes only if it `is_awaited`.
        self.loading: Hook[[Script, CodeType]] = Hook()
        self.is_awaited: Callable[[str, CodeType], bool] = lambda name, root: False
        self._lock = forks.new_lock()
        self._unread: deque[tuple[CodeType, bytes | None]] = deque()  # to read once the game has started up
        self._quiet_seconds = 0.0
        self._game_folders: set[str] = set()
        self._project = project
        self._by_filename: dict[str, list[Script]] = {}
        self._by_name: dict[str, list[Script]] = defaultdict(list)
        self._infos: dict[int, CodeInfo] = {}  # equal code from two files hashes alike, so by address
        self._texts: dict[str, bytes] = {}
        self._last_compiled = ""
        self._made = 0
        self._generated = 0
        self._sweep_at = _SCRIPTS_BEFORE_SWEEP

    def scripts(self) -> list[Script]:
        self._catch_up()
        everything = chain.from_iterable(list(self._by_filename.values()))
        return [script for script in everything if script.provenance is not Provenance.HIDDEN]

    def count_scripts(self) -> int:
        """How many there have ever been, which tells cheaply whether `scripts` has a new one."""
        self._catch_up()
        return self._made

    def scripts_named(self, path: str) -> list[Script]:
        """Those with the same file name, in any letter case."""
        self._catch_up()
        return list(self._by_name.get(folded_name(path), ()))

    def info(self, code: CodeType, script: Script | None = None) -> CodeInfo:
        key, infos = address_of(code), self._infos
        if key not in infos:
            infos[key] = CodeInfo(code, script or self._script_of(code), lambda _: infos.pop(key, None))
        return infos[key]

    def is_game_code(self, code: CodeType) -> bool:
        return self.info(code).script.provenance is Provenance.GAME

    def is_hidden(self, code: CodeType) -> bool:
        return self.info(code).script.provenance is Provenance.HIDDEN

    def line_of(self, frame: AnyFrame) -> int:
        return (frame.f_lineno or frame.f_code.co_firstlineno) % TRIGGER_LINES

    def on_compile(self, source: object, filename: object) -> None:
        if type(source) is bytes and type(filename) is str and filename != FILENAME:
            if len(self._texts) > _MOST_TEXTS:
                self._texts.clear()
            self._texts[filename], self._last_compiled = source, filename
        elif isinstance(source, AST) and may_be_in_pieces(self._last_compiled):
            self._texts.pop(self._last_compiled, None)  # the tree's lines may have been moved

    def on_exec(self, code: object) -> None:
        if type(code) is not CodeType or code.co_name != "<module>":
            return
        filename = code.co_filename
        data = self._texts.pop(filename, None)
        if filename == FILENAME or (filename == "<string>" and not _IS_A_SCRIPT.search(data or b"")):
            return  # a game may `eval` thousands of one-line strings in a tick
        folder, _, name = filename.rpartition(os.sep)
        can_wait = folder in self._game_folders and len(self._unread) < _MOST_UNREAD
        self._unread.append((code, data))  # first, so that a breakpoint which is set just now finds it
        self._quiet_seconds = 0.0
        if not can_wait or filename in self._by_filename or self.is_awaited(name, code):
            self._catch_up(only=code)
            script = self.add(code)
            if script.provenance is Provenance.GAME and script.path == filename and folder:
                self._game_folders.add(folder)
            self.loading(script, code)

    def poll(self, elapsed: float) -> None:
        self._quiet_seconds += elapsed
        if self._unread and self._quiet_seconds > _QUIET_SECONDS:
            self._catch_up(most=_READS_IN_A_POLL)

    def _catch_up(self, *, only: CodeType | None = None, most: int = sys.maxsize) -> None:
        with self._lock:
            while self._unread and most:
                root, data = self._unread.pop() if only else self._unread.popleft()
                self._add(root, data).runs += 1
                most = 0 if root is only else most - 1

    def add(self, root: CodeType) -> Script:
        with self._lock:
            return self._add(root, self._texts.pop(root.co_filename, None))

    def _add(self, root: CodeType, data: bytes | None) -> Script:
        if known := self._infos.get(address_of(root)):
            return known.script
        filename = root.co_filename
        path = self._project.path_of(filename)
        provenance = self._project.provenance_of_code(filename, path)
        scripts, has_own_lines = self._by_filename.get(filename, ()), False
        if provenance is not Provenance.GAME:
            data = None
        elif may_be_in_pieces(filename) and (whole := read_file(path)) is not None:
            has_own_lines = not keeps_lines(data, whole) if data else any(it.has_own_lines for it in scripts)
            data = (data or b"") if has_own_lines else whole
        elif filename.startswith("<"):
            provenance = Provenance.GAME if self._is_run_by_game(filename, data) else Provenance.LIBRARY
        elif data is None:
            data = read_file(path)  # before the user edits it
        script = next(
            (each for each in scripts if (each.data, each.path, each.successor) == (data, path, None)), None
        )
        script = script or self._new_script(filename, path, provenance, data)
        script.has_own_lines = has_own_lines
        script.add_load([root])
        return self.info(root, script).script

    def add_successor(self, old: Script, text: str, root: CodeType, new_lines: dict[int, int]) -> Script:
        """For a reload. The old script lives on while frames or closures run its code."""
        new = self._new_script(old.filename, old.path, old.provenance, None)
        new.text, new.runs = text, 1
        new.add_load([root])
        for code in walk_codes([root]):
            self.info(code, new)
        old.add_load([])
        old.successor, old.new_lines = new, new_lines
        old.is_foreign = lambda code: bool((it := self._infos.get(address_of(code))) and it.script is not old)
        self._sweep()
        return new

    def codes_of_file(self, script: Script) -> list[CodeType]:
        """Of every text that the file has had."""
        texts = (
            [script] if script.filename.startswith("<") else self._by_filename.get(script.filename, [script])
        )
        return [code for each in texts for code in each.codes()]

    def add_loaded_code(self) -> None:
        """What was loaded before the agent started."""
        running = (frame.f_code for frame in running_glimpses())
        by_filename = defaultdict(list)
        parts = gc.get_referents(*all_of_type(FunctionType))  # each read of `__code__` would be audited
        for code in (*running, *[part for part in parts if type(part) is CodeType]):
            by_filename[code.co_filename].append(code)
        for filename, codes in by_filename.items():
            if filename not in self._by_filename:
                script = self._found_script(filename)
                script.add_load(codes)
                script.runs = 1

    def _found_script(self, filename: str) -> Script:
        path = self._project.path_of(filename)
        provenance = self._project.provenance_of_code(filename, path)
        if provenance is Provenance.GAME and filename.startswith("<") and filename != "<stdin>":
            provenance = Provenance.LIBRARY  # most likely a dataclass's or a named tuple's
        return self._new_script(
            filename, path, provenance, read_file(path) if provenance is Provenance.GAME else None
        )

    def _new_script(self, filename: str, path: str, provenance: Provenance, data: bytes | None) -> Script:
        if filename.startswith("<") or filename in self._by_filename:
            self._generated += 1
            if self._generated > self._sweep_at:
                self._sweep()
        script = Script(self._project, filename, path, provenance, data)
        self._by_filename.setdefault(filename, []).append(script)
        self._made += 1
        if provenance is not Provenance.HIDDEN:
            for name in script.file_names:
                self._by_name[name].append(script)
        return script

    def _sweep(self) -> None:
        """Forget generated and superseded scripts that the game has dropped."""
        dead = set()
        for filename, scripts in list(self._by_filename.items()):
            droppable = scripts if filename.startswith("<") else scripts[:-1]  # a file keeps its newest text
            for script in droppable:
                script.add_load([])
                if not script.codes():
                    dead.add(script)
        for table in (self._by_filename, self._by_name):
            for key, scripts in list(table.items()):
                scripts[:] = [script for script in scripts if script not in dead]
                if not scripts:
                    del table[key]
        self._generated = 0
        self._sweep_at = max(_SCRIPTS_BEFORE_SWEEP, len(self._by_name) + len(self._by_name["<string>"]))

    def _script_of(self, code: CodeType) -> Script:
        if code.co_filename not in self._by_filename:
            self._catch_up()
        scripts = self._by_filename.get(code.co_filename, [])
        if len(scripts) == 1 and not code.co_filename.startswith("<"):
            return scripts[0]
        for script in reversed(scripts):
            if any(each is code for each in script.codes()):
                return script
        # Code that was copied or unpickled, and so never went through `exec`.
        is_file = scripts and not code.co_filename.startswith("<")
        script = scripts[-1] if is_file else self._found_script(code.co_filename)
        script.remember([code])
        return script

    def _is_run_by_game(self, filename: str, data: bytes | None) -> bool:
        callers = (self.info(frame.f_code).script.provenance for frame in stack_of(sys._getframe(1)))
        if caller := next((it for it in callers if it is not Provenance.HIDDEN), None):
            return caller is Provenance.GAME
        # One line from native code is a launcher's own, such as PyInstaller's last flush.
        return filename != "<string>" or b"\n" in (data or b"").strip()
