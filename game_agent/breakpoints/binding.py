"""Where a breakpoint lands among the scripts that are loaded, or why it does not."""

import difflib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import CodeType

from ...breakpoints.lines import Target
from ...breakpoints.matching import AmbiguousCase, match_path, split_path
from ...breakpoints.model import Breakpoint
from ...breakpoints.renumbering import Renumbering, moves_since, older_line
from ...protocol.messages.live import checksum
from ..runtime.project import Project, Provenance
from ..tracing.code_index import CodeIndex
from ..tracing.script import Script, read_file

Landing = tuple[Script, Target]
_MOST_OFFERED = 5


class Binder:
    def __init__(self, index: CodeIndex, project: Project) -> None:
        self._index = index
        self._project = project
        self.reloads: list[Renumbering] = []  # in a replay: breakpoints name lines of the text after these

    def spellings(self, path: str) -> list[str]:
        """The path as written and, where it is a symlink here, what it leads to."""
        here = os.path.join(self._project.root, path)
        return [path, os.path.realpath(here)] if os.path.exists(here) else [path]

    def scripts_at(self, path: str) -> list[Script]:
        """Raises AmbiguousCase."""
        for spelling in self.spellings(path):
            if found := match_path(spelling, self._index.scripts_named(spelling), self._project.has_file):
                return [script for script in found if not _is_another_file(path, script)]
        return []

    def land_line(self, point: Breakpoint) -> list[Landing]:
        try:
            scripts = self.scripts_at(point.source)
        except AmbiguousCase:
            return []
        if not (scripts and (wanted := self._line_in(scripts[-1], point.line))):
            return []
        landings = [
            (each, target)
            for each in scripts
            if not (each.successor or each.has_own_lines) and (target := self.snap(each, wanted))
        ]
        # Frames that were running at a reload stop at the same statement of their own text.
        for old in (script for script in scripts if script.successor):
            line = old.own_line(landings[-1][1].line if landings else wanted)
            if line and (target := self.snap(old, line)) and (not landings or target.line == line):
                landings.append(
                    (old, replace(target, once_a_call=landings[0][1].once_a_call) if landings else target)
                )
        return landings

    def _line_in(self, script: Script, line: int) -> int | None:
        if not self.reloads or script.text is None:
            return line
        return older_line(line, moves_since(self.reloads, script.path, checksum(script.text)))

    def snap(self, script: Script, line: int) -> Target | None:
        return self._first_with_code(script, script.outline.candidates(line))

    def land_function(self, point: Breakpoint, script: Script, code: CodeType) -> Landing | None:
        """A library's function has to be named with its module, or `update` would stop everywhere."""
        wanted, name = _name_parts(point.source), _name_parts(code.co_qualname)
        if _full_name(script, code)[-len(wanted) :] != wanted:
            return None
        if script.provenance is not Provenance.GAME and len(wanted) <= len(name):
            return None
        target = self._first_with_code(script, script.outline.calls_of(script.scope_of(code)))
        return (script, target) if target else None

    def _first_with_code(self, script: Script, targets: Iterable[Target]) -> Target | None:
        for target in targets:
            infos = (self._index.info(code, script) for code in script.codes_of(target.scope))
            if any(target.line in info.entries.values() for info in infos):
                return target
        return None

    def why_pending(self, point: Breakpoint, *, with_nearest: bool) -> str:
        if point.is_function:
            if with_nearest and (names := self._in_libraries(point.source)):
                offered = " or ".join(names[:_MOST_OFFERED])
                reason = f"the game has loaded no function named {point.source}"
                reason += _nearest(point.source, self._function_names(), cutoff=0.8)
                return f"{reason}; a library's needs its module, as in {offered}"
            reason = f"no loaded function is named {point.source}"
            return reason + (_nearest(point.source, self._function_names()) if with_nearest else "")
        try:
            scripts = self.scripts_at(point.source)
        except AmbiguousCase as error:
            return str(error)
        if not scripts:
            reason = f"no loaded file matches {point.source}"
            wanted = "/".join(split_path(point.source)[-2:])
            return reason + (
                _nearest(wanted, (script.name for script in self._own())) if with_nearest else ""
            )
        if not self._line_in(scripts[-1], point.line):
            return f"line {point.line} of {scripts[-1].name} comes with a later reload"
        if scripts[-1].has_own_lines:
            return (
                f"the game has compiled a text with other lines than {scripts[-1].name} under that name, "
                "so only a function's name can place a breakpoint there"
            )
        if scripts[-1].is_in_pieces:
            return why_not_in_pieces(scripts[-1], point.line)
        length = max((scope.last for scope in scripts[-1].outline.scopes.values()), default=0)
        if point.line > length:
            return f"{scripts[-1].name} has only {length} lines"
        return f"no code is left to run at or after line {point.line} of {scripts[-1].name}"

    def _in_libraries(self, name: str) -> list[str]:
        wanted = _name_parts(name)
        found = (
            _full_name(script, code)
            for script in self._index.scripts()
            if script.provenance is Provenance.LIBRARY and not script.path.startswith("<")
            for code in script.codes()
            if code.co_name == wanted[-1] and _name_parts(code.co_qualname)[-len(wanted) :] == wanted
        )
        return sorted(set(map(".".join, found)))

    def _own(self) -> list[Script]:
        return [script for script in self._index.scripts() if script.provenance is Provenance.GAME]

    def _function_names(self) -> Iterator[str]:
        names = (code.co_qualname for script in self._own() for code in script.codes())
        return (".".join(_name_parts(name)) for name in names if not name.endswith(">"))


def why_not_in_pieces(script: Script, line: int) -> str:
    if script.text is not None and line > (length := len(script.lines) - (script.lines[-1] == "")):
        return f"{script.name} has only {length} lines"
    return (
        f"no Python statement known so far starts at line {line} of {script.name}; "
        "each piece of Python in that file becomes known as it first runs"
    )


def _is_another_file(path: str, script: Script) -> bool:
    """A full path that exists here is no other machine's, so it must be this script or a copy of it."""
    if not (os.path.isabs(path) and os.path.isfile(path) and os.path.isfile(script.path)):
        return False
    return not os.path.samefile(path, script.path) and read_file(path) != read_file(script.path)


def _full_name(script: Script, code: CodeType) -> list[str]:
    module = [part.removesuffix(".py") for part in script.spellings.relative if part != "__init__.py"]
    return [*module, *_name_parts(code.co_qualname)]


def _name_parts(name: str) -> list[str]:
    return [part for part in name.split(".") if part != "<locals>"]


def _nearest(wanted: str, names: Iterable[str], cutoff: float = 0) -> str:
    close = difflib.get_close_matches(wanted, set(names), n=1, cutoff=cutoff)
    return f"; the nearest is {close[0]}" if close else ""
