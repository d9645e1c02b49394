"""Short digests of the game's variables. Reading them runs none of the game's code, and the work is bounded.

Only what has to be the same in a replay counts: numbers, text, containers, and the game's own objects. A
library's object may hold a window or a socket, so it counts only as far as its engine can measure it.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from itertools import islice
from types import (
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any
from weakref import WeakKeyDictionary
from zlib import crc32

from ....engines.registry import engines
from ....runtime.cpython.frame_locals import read_locals
from ....runtime.game_modules import GameModules, main_module
from ....runtime.patcher import BuiltIn
from ....world.gate import gate
from .bulk import Bulk

CONSTANTS = "a name with a capital"  # of a module or a call, which count as one variable
_Parts = Callable[[Any], Iterable[object]]
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-fA-F]+")
_MOST_CHARACTERS = 4096
_LONG_TEXT = 200
_MOST_FIELDS = 64
_LEAST_IDENT = 1 << 32  # a smaller number may equal a thread's by chance
_LEAST_VALUES = 6  # for a variable, however many others there are
_FRESH_STATE = 1 << 31, 624  # the first word and the position of a Mersenne Twister that has just been seeded
_AS_THEY_ARE = frozenset((type(None), bool, float, complex))
_SCALARS = _AS_THEY_ARE | {int, str, bytes}
# A native function is one of the others while the debugger stands in for it, which a replay may not do.
_ROUTINES = (type(len), MethodDescriptorType, MethodType, FunctionType)
_NOT_STATE = frozenset((ModuleType, property, classmethod, staticmethod, *_ROUTINES))
_PLAIN_VALUES: dict[type, Callable[[Any], object]] = {
    int: int.__int__,
    float: float.__float__,
    str: str.__str__,
}
_WITHOUT_IDENTITY = (
    tuple,
    FunctionType,
)  # the compiler may share the one, and the debugger replace the other
_PLAIN_BASES = ("builtins", "abc", "typing")
_id, _read = id, object.__getattribute__


class Digests:
    """`fields` names the attributes of each class. The live game finds them, and a replay is told."""

    def __init__(self, game_modules: GameModules, *, finds_fields: bool) -> None:
        self.fields: dict[str, list[str]] = {}
        self.new_fields: dict[str, list[str]] = {}
        self._game_modules, self._finds_fields = game_modules, finds_fields
        self._readers: WeakKeyDictionary[type, _Parts] = WeakKeyDictionary()
        self._turn = self._most_items = 0
        self.bulk = Bulk(game_modules)

    def take_new_fields(self) -> dict[str, list[str]]:
        new, self.new_fields = self.new_fields, {}
        return new

    def use_fields(self, fields: dict[str, list[str]]) -> None:
        if fields:
            self.fields |= fields
            self._readers.clear()

    def look_for_new_fields(self) -> None:
        self._readers.clear()

    def of_variables(
        self, frames: list[FrameType], turn: int, most_values: int, *, with_globals: bool = True
    ) -> list[tuple[str, int]]:
        """Each variable's name and digest. `turn` chooses the items that stand for a long container."""
        self._turn, self._most_items = turn, max(most_values // 32, 4)
        self.bulk.begin(turn, most_values * 4)
        roots = list(self._roots(frames, with_globals))
        compound = sum(type(value) not in _SCALARS for _, value in roots)
        seen: dict[int, tuple[int, object]] = {}  # each is held, so that no other takes its id
        readers: dict[type, _Parts] = {}
        digests = []
        for name, value in roots:
            tokens = self._walk(value, max(most_values // max(compound, 1), _LEAST_VALUES), seen, readers)
            if type(value) not in _SCALARS:
                most_values, compound = most_values - len(tokens), compound - 1
            digests.append((name, crc32(ascii(tokens).encode())))
        return digests

    def _roots(self, frames: list[FrameType], with_globals: bool) -> Iterator[tuple[str, object]]:
        for frame in frames:
            if (function := frame.f_code.co_name) != "<module>":
                yield from self._named(read_locals(frame), f"`{{}}` in {function}()")
        for module in self._game_modules.modules() if with_globals else ():
            yield from self._named(vars(module), f"`{main_module.prefix_of(vars(module))}{{}}`")

    def _named(self, namespace: dict[str, Any], label: str) -> Iterator[tuple[str, object]]:
        """A star import brings hundreds of constants, so names with a capital go together."""
        constants = []
        for name, value in list(namespace.items()):
            if type(name) is not str or name.startswith("__") or _has_own_hash(type(value)):
                continue
            kind = type(value)
            if _is_no_state(kind) and not (kind is FunctionType and self._cells(value)):
                continue
            if kind in _SCALARS and name[:1].isupper():
                constants.append(
                    0 if kind is int and value > _LEAST_IDENT and value in gate.idents else value
                )
            elif value is not sys.path and value is not sys.modules:
                if not issubclass(kind, type) or self._is_games(value):
                    yield label.format(name), value
        if constants:
            yield label.replace("`", "").format(CONSTANTS), _digest_of_scalars(constants)

    def _walk(
        self, root: object, most: int, seen: dict[int, tuple[int, object]], readers: dict[type, _Parts]
    ) -> list[object]:
        tokens: list[object] = []
        waiting: list[Any] = [root]
        for value in islice(waiting, most):  # it grows meanwhile
            kind = type(value)
            if type(kind) is not type and _has_own_hash(kind):
                tokens.append(...)
            elif kind in _AS_THEY_ARE:
                tokens.append(value)
            elif kind is int:
                value = 0 if value > _LEAST_IDENT and value in gate.idents else value
                tokens.append(hash(value) if value > 0 else ~hash(-value))
            elif kind is str or kind is bytes:
                tokens.append(_short(value))
            elif (key := _id(value)) in seen:
                tokens.append([seen[key][0]])
            else:
                parts = readers.get(kind) or readers.setdefault(kind, self._reader_of(kind, value))
                tokens.append(...)
                if parts is not _nothing:
                    if kind not in _WITHOUT_IDENTITY:
                        seen[key] = len(seen), value
                    with suppress(Exception):  # half built, or freed by its library
                        waiting += parts(value)
        return tokens

    def _reader_of(self, kind: type, value: object) -> _Parts:
        if not (parts := self._readers.get(kind)):
            parts = self._readers[kind] = self._new_reader(kind, value)
        return parts

    def _new_reader(self, kind: type, value: object) -> _Parts:
        readers: list[_Parts] = []
        is_games = self._game_modules.has_class(kind)
        if issubclass(kind, type):
            return self._class_parts
        if issubclass(kind, Enum):
            return lambda member: [_read(member, "_name_")]
        if kind is SimpleNamespace:
            return lambda namespace: self._sample_of_dict(_read(namespace, "__dict__"))
        if kind.__module__ == "random" and kind.__name__ == "Random":
            return lambda generator: [hash(generator.getstate()[1])]
        if kind is FunctionType:
            return lambda function: [cell.cell_contents for cell in self._cells(function)]
        if kind is GeneratorType or kind is CoroutineType:
            return lambda call: self._locals(call.gi_frame if kind is GeneratorType else call.cr_frame)
        if in_bulk := self.bulk.reader_of(kind):
            return in_bulk
        if is_games and (plain := next((it for it in _PLAIN_VALUES if issubclass(kind, it)), None)):
            readers.append(lambda thing: [_PLAIN_VALUES[plain](thing)])
        if is_games or kind.__module__ in ("builtins", "collections"):
            readers += self._container_readers(kind)
        for engine in engines.installed:
            if own := engine.reader_of(kind):
                readers.append(own)
            elif issubclass(kind, engine.value_types):
                base: Any = next(it for it in engine.value_types if issubclass(kind, it))
                readers.append(partial(_items_of, base))
            elif issubclass(kind, engine.group_types) and not is_games:
                readers.append(lambda group, members=engine.members: self._sample(members(group)))  # type: ignore[misc]
            elif issubclass(kind, engine.entity_types) and not is_games:
                readers.append(lambda entity, box=engine.box: box(entity) or ())  # type: ignore[misc]
        if is_games and (fields := self._fields_of(kind, value)):
            readers.append(lambda thing: _attributes(thing, fields))
        if len(readers) > 1:
            return lambda thing: [part for read in readers for part in read(thing)]
        return readers[0] if readers else _nothing

    def _container_readers(self, kind: type) -> Iterator[_Parts]:
        base: Any = next(
            (it for it in (list, tuple, deque, dict, set, frozenset) if issubclass(kind, it)), None
        )
        if base is dict:
            yield self._sample_of_dict
        elif base in (set, frozenset):
            yield lambda items: [base.__len__(items) ^ self.bulk.of_set(base, items)]
        elif base:
            yield partial(self._sample_of_sequence, base)

    def _cells(self, function: FunctionType) -> tuple[Any, ...]:
        cells = function.__closure__
        return cells if cells and self._game_modules.has_namespace(function.__globals__) else ()

    def _locals(self, frame: FrameType | None) -> Iterable[object]:
        is_games = frame and self._game_modules.has_namespace(frame.f_globals)
        return read_locals(frame).values() if frame and is_games else ()

    def _sample_of_sequence(self, base: Any, items: object) -> list[object]:
        sample = self._sample(base.__iter__(items), length := base.__len__(items))
        if length > self._most_items and base is not deque:
            sample[0] = length ^ self.bulk.of_sequence(base, items)
        return sample

    def _sample(self, items: Any, length: int | None = None) -> list[object]:
        length = len(items) if length is None else length
        if length <= self._most_items:
            return [length, *items]
        reach = min(length, 50 * self._most_items * 32)  # even skipping items takes time
        stride = -(-reach // self._most_items)
        return [length, *islice(items, self._turn % stride, reach, stride)]

    def _sample_of_dict(self, items: dict[Any, Any]) -> list[object]:
        length = dict.__len__(items)
        return self._sample(dict.values(items), length) + self._sample(dict.keys(items), length)

    def _class_parts(self, kind: type) -> list[object]:
        if not self._is_games(kind):
            return []
        named = list(vars(kind).items())
        return [kind.__name__, *(it for name, it in named if name[:1] != "_" and not _is_no_state(type(it)))]

    def _is_games(self, kind: type) -> bool:
        return self._game_modules.has_class(kind)

    def _fields_of(self, kind: type, example: object) -> list[str]:
        """From one example, because reading an object's `__dict__` slows that object for good."""
        label = f"{kind.__module__}.{kind.__qualname__}"
        if self._finds_fields:
            known = self.fields.get(label, [])
            found = list(dict.fromkeys([*known, *self._own_attributes(kind, example)]))[:_MOST_FIELDS]
            if found != known:
                self.fields[label] = self.new_fields[label] = found
        return [name for name in self.fields.get(label, ()) if _is_stored(kind, name)]

    def _own_attributes(self, kind: type, example: object) -> list[str]:
        names = [
            name
            for base in kind.__mro__
            for name, it in vars(base).items()
            if type(it) is MemberDescriptorType
        ]
        with suppress(AttributeError):
            names += _read(example, "__dict__")
        bases = [base for base in kind.__mro__ if base.__module__ not in _PLAIN_BASES]
        own = [base for base in bases if self._game_modules.has_module(base.__module__)]
        if own != bases:  # the other attributes are the library's
            methods = (it for base in own for it in vars(base).values() if type(it) is FunctionType)
            used = {name for method in methods for name in method.__code__.co_names}
            names = [name for name in names if name in used]
        return [name for name in names if type(name) is str and not name.startswith("__")]


def digest_of_shared_generator() -> int:
    """0 while it is as it was seeded, since the debugger has a say in whether `random` is imported."""
    generator = getattr(sys.modules.get("random"), "_inst", None)
    state = generator.getstate()[1] if generator else None
    return 0 if not state or (state[0], state[-1]) == _FRESH_STATE else hash(state)


def _digest_of_scalars(values: list[Any]) -> int:
    # The hashes of None and NaN are addresses.
    return hash(tuple(_short(it) if type(it) is str else it for it in values if it is not None and it == it))


def _is_stored(kind: type, name: str) -> bool:
    """Otherwise reading it might run the game's code."""
    declared = type(next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None))
    return declared is MemberDescriptorType or not hasattr(declared, "__get__")


def _attributes(thing: object, names: list[str]) -> list[object]:
    values = []
    for name in names:
        try:
            values.append(_read(thing, name))
        except AttributeError:
            values.append(None)
    return values


def _items_of(base: Any, value: object) -> list[object]:
    return [base.__getitem__(value, index) for index in range(base.__len__(value))]


def _short(text: str | bytes) -> object:
    if type(text) is str and " at 0x" in text:  # a default `repr` shows the true address
        return _ADDRESS.sub("", text[:_MOST_CHARACTERS])
    return (
        text
        if len(text) < _LONG_TEXT
        else len(text) ^ hash(text[:_MOST_CHARACTERS]) ^ hash(text[-_LONG_TEXT:])
    )


def _has_own_hash(kind: type) -> bool:
    """To look such a class up would run its metaclass's code, or fail."""
    return bool(type(kind).__hash__ is not type.__hash__)


def _nothing(thing: object) -> list[object]:
    return []


def _is_no_state(kind: type) -> bool:
    return kind in _NOT_STATE or issubclass(kind, BuiltIn)
