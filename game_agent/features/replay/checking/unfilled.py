"""Whether the game uses `numpy.empty`. What that leaves in an array differs in a replay, and none tells."""

import dis
import sys
from itertools import pairwise
from types import CodeType

from ....runtime.game_modules import GameModules

_MAKERS = frozenset(("empty", "empty_like"))
_USUAL_NAMES = frozenset(("numpy", "np", "xp"))  # wherever they are, as in `self.np`


class Unfilled:
    """The code shows whose `empty` it takes by name, and the game's globals show what such a name is."""

    def __init__(self) -> None:
        self._is_sure = False
        self._owners: set[str] = set()  # as `group` in `group.empty()`
        self._bare: set[str] = set()  # as after a star import

    def on_loading(self, codes: list[CodeType], names: set[str]) -> None:
        if not self._is_sure and not _MAKERS.isdisjoint(names):
            for code in codes:
                if not _MAKERS.isdisjoint(code.co_names):
                    self._read(code)

    def is_possible(self, game_modules: GameModules) -> bool:
        if self._is_sure or not (self._owners or self._bare):
            return self._is_sure
        makers = [getattr(sys.modules["numpy"], name) for name in self._bare]
        for namespace in map(vars, game_modules.modules()):
            if any(namespace.get(name) is maker for name, maker in zip(self._bare, makers, strict=True)):
                return True
            if any(_is_numpy(namespace.get(name)) for name in self._owners):
                return True
        return False

    def _read(self, code: CodeType) -> None:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        numpys, module = set(_USUAL_NAMES), ""
        for before, step in pairwise(steps):
            if step.opname == "IMPORT_NAME":
                module = step.argval.partition(".")[0]
            elif before.opname == "IMPORT_NAME" and module == "numpy" and step.opname.startswith("STORE"):
                numpys.add(step.argval[0] if type(step.argval) is tuple else step.argval)
            elif step.opcode not in dis.hasname or step.argval not in _MAKERS:
                continue
            elif step.opname == "IMPORT_FROM":
                self._is_sure |= module == "numpy"
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                self._bare.add(step.argval)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                # From Python 3.13 one instruction may name two variables.
                owner = before.argval[-1] if type(before.argval) is tuple and before.argval else before.argval
                if type(owner) is str:
                    self._is_sure |= owner in numpys
                    self._owners.add(owner)


def _is_numpy(value: object) -> bool:
    return type(value) is type(sys) and str(vars(value).get("__name__")).partition(".")[0] == "numpy"


unfilled = Unfilled()
