"""Copies of the game's functions that go by another name, or name another file, as cloudpickle's do."""

from collections.abc import Iterable
from types import CodeType
from weakref import WeakValueDictionary

from ...breakpoints.model import Breakpoint
from ..runtime.limits import explain
from ..runtime.project import Provenance
from ..tracing.code_index import CodeIndex
from ..tracing.script import Script, scope_of, walk_codes
from .held_code import HeldCode

_NO_FILE = "<dynamic-code>"  # cloudpickle's
_SAME_IN_A_COPY = ("co_firstlineno", "co_linetable", "co_names", "co_varnames", "co_code")


class Copies:
    def __init__(self, index: CodeIndex, held: HeldCode) -> None:
        self._index, self._held = index, held
        self._strays: WeakValueDictionary[int, CodeType] = WeakValueDictionary()  # whose file is unknown

    def adopt(self, code: CodeType) -> Script | None:
        """Code that is going into a function may be a new copy, which no `exec` told of."""
        if code.co_filename == _NO_FILE:
            script = self._script_of_original(code)
        elif code.co_filename.startswith("<"):
            return None
        else:
            script = self._index.info(code).script
            if script.provenance is Provenance.GAME:
                self._note_new_name(script, code)
        if script:
            codes = list(walk_codes([code]))
            for each in codes:
                self._index.info(each, script)
            script.remember(codes)
        return script

    def explain_strays(self, unbound: Iterable[Breakpoint]) -> None:
        """In a worker, say, that was sent a function and never loads its file."""
        if not (strays := list(self._strays.values())):
            return
        for point in unbound:
            for stray in strays:
                if any(_may_mean(point, code) for code in walk_codes([stray])):
                    explain(
                        f"a copy of {stray.co_qualname} from cloudpickle names no file, so no breakpoint "
                        "stops in it; import its module in the process that runs it, before the copy comes"
                    )

    def _script_of_original(self, copy: CodeType) -> Script | None:
        twins = [
            (script, code)
            for script in self._index.scripts()
            if script.provenance is Provenance.GAME and script.filename != _NO_FILE
            for code in script.codes()
            if code.co_qualname == copy.co_qualname and _is_twin(code, copy)
        ]
        # Of two files with the same function, it is the one whose code the game has read.
        scripts = {script for script, code in twins if code in self._held} or {script for script, _ in twins}
        if len(scripts) == 1:
            return scripts.pop()
        self._strays[id(copy)] = copy
        return None

    def _note_new_name(self, script: Script, copy: CodeType) -> None:
        twins = [code for code in script.codes() if _is_twin(code, copy)]
        if twins and all(code.co_name != copy.co_name for code in twins):
            script.aliases[scope_of(copy)] = script.scope_of(twins[0])


def _is_twin(code: CodeType, copy: CodeType) -> bool:
    return all(getattr(code, name) == getattr(copy, name) for name in _SAME_IN_A_COPY)


def _may_mean(point: Breakpoint, code: CodeType) -> bool:
    if point.is_function:
        return point.source.rpartition(".")[2] == code.co_name
    return any(line == point.line for _, _, line in code.co_lines())
