"""What the game's code mentions, as each file of it is loaded. Some recording waits for such a sign."""

from itertools import chain
from operator import attrgetter
from threading import get_ident
from types import CodeType

from ..runtime.game_modules import GameModules
from ..runtime.hooks import Hook
from ..runtime.patcher import Patcher
from ..runtime.threads import in_agent

_names_of = attrgetter("co_names")


class GameCode:
    def __init__(self, game_modules: GameModules) -> None:
        # Before it runs: all the code objects of one file, and every global and attribute that they name.
        self.loading: Hook[[list[CodeType], set[str]]] = Hook()
        self._game_modules = game_modules

    def listen(self, patcher: Patcher) -> None:
        patcher.audit("exec", self._on_exec)

    def _on_exec(self, code: object) -> None:
        if type(code) is not CodeType or get_ident() in in_agent or code.co_filename.startswith("<"):
            return
        if self._game_modules.has_file(code.co_filename):
            codes = [code]
            for each in codes:  # it grows meanwhile
                for constant in each.co_consts:
                    if type(constant) is CodeType:
                        codes.append(constant)
            self.loading(codes, set(chain.from_iterable(map(_names_of, codes))))
