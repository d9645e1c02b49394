"""Follows every reference from the game's variables, and then from the libraries'. It runs no game code."""

import gc
import sys
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, filterfalse, pairwise, repeat
from operator import is_
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from ...inspection.attributes import attributes, instance_dict, is_a, module_of, type_name
from ...inspection.previews import Previewer
from ...runtime.classes import address_of
from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.faults import attempt
from ...runtime.game_modules import GameModules, main_module
from ...runtime.threads import is_agent_frame, running_frames

MOST_OBJECTS = 3_000_000
_BATCH = 1000
_OURS = __name__.partition(".")[0]
_KEY_ROOM = 30
_PLUMBING = frozenset(("__builtins__", "__loader__", "__spec__"))


class _Variables:
    """A root: a module's or a call's."""

    def __init__(self, pattern: str, variables: dict[str, Any]) -> None:
        self.pattern = pattern  # of a way that begins here
        self.values = {name: it for name, it in list(variables.items()) if name not in _PLUMBING}


class Batch(NamedTuple):
    objects: list[object]
    kinds: list[int]  # the address of each one's type, since hashing a type may run its metaclass
    types: dict[int, type]
    held: Collection[int]  # the addresses of all that they hold


class References:
    def __init__(self, game_modules: GameModules, unwound: Sequence[FrameType] = ()) -> None:
        self.is_cut_short = False
        self._game_modules = game_modules
        self._frames = [*unwound, *running_frames()]
        # Of each object, the batch that has its first holder, which is on the shortest way to it.
        self._batches: dict[int, list[object]] = {}
        self._is_followed: dict[int, bool] = {}  # by type

    def walk(self) -> Iterator[Batch]:
        """Each object once. Python does a step for each batch, and C one for each object."""
        seen = self._batches
        modules = [it for it in list(sys.modules.values()) if type(it) is ModuleType]
        seen |= {address_of(it): [] for it in (sys.modules, *map(vars, modules), *self._frames)}
        for roots in self._roots(modules):
            waiting, done = list[object](roots), 0
            while objects := waiting[done : done + _BATCH]:
                done += len(objects)
                keys = list(map(address_of, kinds := list(map(type, objects))))
                types = dict(zip(keys, kinds, strict=True))
                is_plain = all(self._follows(it) and not _is_special(it) for it in types.values())
                held = gc.get_referents(*objects) if is_plain else list(chain(*map(self._held_by, objects)))
                by_address = dict(zip(map(address_of, held), held, strict=True))
                new = list(filterfalse(seen.__contains__, by_address))
                seen.update(zip(new, repeat(objects)))
                waiting += map(by_address.__getitem__, new)
                yield Batch(objects, keys, types, by_address.keys())
                if len(seen) > MOST_OBJECTS:
                    self.is_cut_short = True
                    return

    def holders_among(self, objects: list[object], value: object) -> Iterator[object]:
        return (it for it in objects if any(map(is_, self._held_by(it), repeat(value))))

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

    def _follows(self, kind: type) -> bool:
        if (key := address_of(kind)) not in self._is_followed:
            self._is_followed[key] = kind is not CodeType and not _is_ours(kind)
        return self._is_followed[key]

    def _held_by(self, holder: Any) -> list[object]:
        if (kind := type(holder)) is _Variables:
            return list(holder.values.values())
        if not self._follows(kind) or (kind is FrameType and is_agent_frame(holder)):
            return []
        if kind is FunctionType and str(holder.__globals__.get("__name__")).partition(".")[0] == _OURS:
            return []
        return _in_array(holder) + gc.get_referents(holder)

    def way_to(self, value: object, holder: object = None) -> str:
        """Of one that the walk has met; through `holder`, if that is given."""
        links = [value] if holder is None else [value, holder]
        while type(links[-1]) is not _Variables:
            links.append(next(self.holders_among(self._batches[address_of(links[-1])], links[-1]), None))
            if links[-1] is None:
                return "{a way that another thread has changed since}"
        root: Any = links.pop()
        links.reverse()
        way = next(name for name, each in root.values.items() if each is links[0])
        for before, (one, other) in zip([None, *links], pairwise(links), strict=False):
            way += attempt(_step, before, one, other) or ""
        return str(root.pattern.replace("{}", way))


def is_root(kind: type) -> bool:
    return kind is _Variables


def _is_special(kind: type) -> bool:
    """Whether the collector's answer does not serve for all of its objects."""
    return kind is FrameType or kind is FunctionType or issubclass(kind, _array_type())


def _array_type() -> Any:
    return getattr(sys.modules.get("numpy"), "ndarray", ())


def _in_array(holder: object) -> list[object]:
    """The collector does not see what a numpy array holds."""
    if is_a(holder, base := _array_type()) and base.dtype.__get__(holder).kind == "O":
        return list(base.flat.__get__(holder))
    return []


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
    for number, item in enumerate(_in_array(holder)):
        if item is held:
            return f".flat[{number}]"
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
