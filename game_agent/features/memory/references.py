"""Follows every reference from the game's variables, and then from the libraries'. It runs no game code."""

import gc
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from ...inspection.attributes import attributes, instance_dict, is_a, module_of, type_name
from ...inspection.previews import Previewer
from ...runtime.classes import address_of
from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.faults import attempt
from ...runtime.game_modules import GameModules, main_module
from ...runtime.threads import is_agent_frame, running_frames

MOST_OBJECTS = 3_000_000
_OURS = __name__.partition(".")[0]
_KEY_ROOM = 30
_PLUMBING = frozenset(("__builtins__", "__loader__", "__spec__"))


class _Variables:
    """A root: a module's or a call's."""

    def __init__(self, pattern: str, variables: dict[str, Any]) -> None:
        self.pattern = pattern  # of a way that begins here
        self.values = {name: it for name, it in list(variables.items()) if name not in _PLUMBING}


class References:
    def __init__(self, game_modules: GameModules, unwound: Sequence[FrameType] = ()) -> None:
        self.is_cut_short = False
        self._game_modules = game_modules
        self._frames = [*unwound, *running_frames()]
        self._holders: dict[int, object] = {}  # the first of each object, which is on the shortest way to it
        self._is_followed: dict[int, bool] = {}  # by type

    def walk(self) -> Iterator[tuple[object, list[object]]]:
        """Each object once, with those that it holds."""
        holders = self._holders
        modules = [it for it in list(sys.modules.values()) if type(it) is ModuleType]
        holders |= {address_of(it): None for it in (sys.modules, *map(vars, modules), *self._frames)}
        for roots in self._roots(modules):
            waiting: deque[object] = deque(roots)
            while waiting:
                held = self._held_by(holder := waiting.popleft())
                for each in held:
                    if (address := address_of(each)) not in holders:
                        holders[address] = holder
                        waiting.append(each)
                yield holder, held
                if len(holders) > MOST_OBJECTS:
                    self.is_cut_short = True
                    return

    def _roots(self, modules: list[ModuleType]) -> list[list[_Variables]]:
        games, others, is_games = list[_Variables](), list[_Variables](), self._game_modules.has_namespace
        for space in map(vars, modules):
            if str(space.get("__name__")).partition(".")[0] != _OURS:
                pattern = main_module.prefix_of(space) + "{}"
                (games if is_games(space) else others).append(_Variables(pattern, space))
        for frame in reversed(self._frames):
            if is_function_frame(frame) and not is_agent_frame(frame):
                root = _Variables(f"{{}}, in {frame.f_code.co_qualname}", read_locals(frame))
                (games if is_games(frame.f_globals) else others).append(root)
        return [games, others]

    def _held_by(self, holder: Any) -> list[object]:
        if (kind := type(holder)) is _Variables:
            return list(holder.values.values())
        if (key := address_of(kind)) not in self._is_followed:
            self._is_followed[key] = kind is not CodeType and not _is_ours(kind)
        if not self._is_followed[key] or (kind is FrameType and is_agent_frame(holder)):
            return []
        if kind is FunctionType and str(holder.__globals__.get("__name__")).partition(".")[0] == _OURS:
            return []
        return gc.get_referents(holder)

    def way_to(self, value: object, holder: object = None) -> str:
        """Of one that the walk has met; through `holder`, if that is given."""
        chain = [value, holder if holder is not None else self._holders[address_of(value)]]
        while type(chain[-1]) is not _Variables:
            chain.append(self._holders[address_of(chain[-1])])
        root: Any = chain.pop()
        chain.reverse()
        way = next(name for name, each in root.values.items() if each is chain[0])
        for before, (one, other) in zip([None, *chain], pairwise(chain), strict=False):
            way += attempt(_step, before, one, other) or ""
        return str(root.pattern.replace("{}", way))


def is_root(value: object) -> bool:
    return type(value) is _Variables


def _is_ours(kind: type) -> bool:
    return str(attempt(module_of, kind)).partition(".")[0] == _OURS


def _step(before: object, holder: Any, held: object) -> str:
    """Nothing for the step to an object's own dict, whose keys then read as attributes."""
    if is_a(holder, dict):
        for key, value in list(dict.items(holder)):
            if value is held:
                is_attribute = type(key) is str and _is_namespace_of(before, holder)
                return f".{key}" if is_attribute else f"[{Previewer().text(key, _KEY_ROOM)[0]}]"
        if any(key is held for key in list(dict.keys(holder))):
            return "{a key}"
    for base in (list, tuple, deque):
        if is_a(holder, base):
            for number, item in enumerate(list(base.__iter__(holder))):
                if item is held:
                    return f"[{number}]"
    if _is_namespace_of(holder, held) or type(holder) is CellType:
        return ""
    if type(holder) is MethodType and holder.__self__ is held:
        return ".__self__"
    if type(holder) is FunctionType and holder.__closure__ is held:
        return ".__closure__"
    if type(holder) is FrameType:
        return f"{{a variable of {holder.f_code.co_qualname}}}"
    if name := next((name for name, value in attributes(holder).items() if value is held), None):
        return f".{name}"
    return "{a member}" if is_a(holder, (set, frozenset)) else f"{{inside that {type_name(type(holder))}}}"


def _is_namespace_of(owner: Any, namespace: object) -> bool:
    if is_a(owner, type):
        return gc.get_referents(vars(owner))[0] is namespace
    return instance_dict(owner) is namespace
