"""Which keys in the game's window are the debugger's. One that the game's own code names is the game's."""

import re
from weakref import WeakKeyDictionary

from ...engines.base import FUNCTION_KEYS
from ...runtime.outbox import Outbox
from ...runtime.project import Provenance
from ...runtime.threads import InAgent
from ...tracing.code_index import CodeIndex
from ...tracing.script import Script

_CONSTANT = re.compile(r"(?:K_|KEY_|KSCAN_)?(F\d+)")  # as in `pygame.K_F9` and pyglet's `key.F9`
_EVENT = re.compile(r"<?(?:\w+-)*(f\d+)(?:[- ](?:up|repeat|hold)|>)?", re.IGNORECASE)  # "f9 up", "<Key-F9>"


class Keys:
    def __init__(self, outbox: Outbox, index: CodeIndex) -> None:
        self.chosen: list[str] = []  # to pause and to step
        self._outbox, self._index = outbox, index
        self._named: WeakKeyDictionary[Script, set[str]] = WeakKeyDictionary()
        self._explained: set[str] = set()

    def takes(self, name: str) -> bool:
        if name not in self.chosen:
            return False
        with InAgent():
            owner = next((each for each in self._index.scripts() if name in self._named_in(each)), None)
            if owner and name not in self._explained:
                self._explained.add(name)
                self._outbox.notify(
                    f"{name.upper()} goes to the game, since {owner.name} uses it; `keys` chooses others"
                )
        return not owner

    def _named_in(self, script: Script) -> set[str]:
        if script.provenance is not Provenance.GAME or script.successor:
            return set()
        if script not in self._named:
            found = []
            for code in script.codes():
                values = [it for each in code.co_consts for it in _members(each) if type(it) is str]
                found += [*map(_CONSTANT.fullmatch, code.co_names), *map(_EVENT.fullmatch, values)]
                if "KeyboardButton" in code.co_names:  # Panda3D's `KeyboardButton.f9()`
                    found += map(_EVENT.fullmatch, code.co_names)
            names = {match[1].lower() for match in found if match}
            self._named[script] = set() if names.issuperset(FUNCTION_KEYS) else names  # a table of all keys
        return self._named[script]


def _members(constant: object) -> tuple[object, ...]:
    return tuple(constant) if type(constant) is tuple or type(constant) is frozenset else (constant,)
