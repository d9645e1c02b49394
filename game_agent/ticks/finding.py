"""Finds a game's entities by following its variables, so that nothing is patched and nothing kept alive."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import compress, islice
from threading import main_thread
from types import FunctionType, MemberDescriptorType, NoneType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from ..inspection.attributes import class_attribute, class_attributes, instance_dict
from ..inspection.frame_locals import is_function_frame, read_locals
from ..threads import game_frames, stack_of
from .counter import ticks
from .seam import Box

if TYPE_CHECKING:
    from .stage import Stage

MOST_ENTITIES = 20_000  # in one collection
_MOST_VISITS = 4000
_MOST_ITEMS = 100_000
_MOST_DEPTH = 8
_MOST_KNOWN_TYPES = 2000
_GLANCE = 16  # items that tell what a long collection holds
_PLAIN = frozenset((NoneType, bool, int, float, str, bytes, FunctionType, type(len)))
_COLLECTIONS = (list, tuple, set, frozenset, deque)

Measure = Callable[[Any], Box | None]
Named = tuple[str, Any]


@dataclass(eq=False, repr=False)
class Group:
    """A collection of the game's, or a node of its scene."""

    name: str
    value: object = None  # what the inspector shows for it
    members: list[Any] = field(default_factory=list)
    groups: "list[Group]" = field(default_factory=list)
    key: int = 0  # where its name may not be its own alone


@dataclass(eq=False, repr=False)
class Actor:
    """An entity for which an engine speaks, because its class does not say what it is."""

    value: object
    key: int  # the same for as long as it lives
    name: str
    kind: str
    box: Box | None


def flatten(groups: list[Group]) -> Iterator[Group]:
    for group in groups:
        yield group
        yield from flatten(group.groups)


def key_of(entity: object) -> int:
    return entity.key if type(entity) is Actor else id(entity)


def box_of_rect(entity: Any) -> Box:
    rect = getattr(entity, "rect", entity)
    try:
        return rect.x, rect.y, rect.w, rect.h
    except AttributeError:
        x, y, width, height = (rect.x, rect.y, rect.width, rect.height) if hasattr(rect, "x") else rect
        return x, y, width, height


class Finder:
    def __init__(self, stage: "Stage") -> None:
        self.chosen: tuple[type, ...] = ()  # classes that the game has called entities
        self._stage = stage
        self._openers: dict[type, Callable[[Any], Any] | None] = {}
        self._measures: dict[type, Measure] = {Actor: lambda actor: actor.box}
        self._known_for: object = None

    def measure_of(self, kind: type) -> Measure:
        return self._measures[kind]

    def groups(self) -> list[Group]:
        """Entities under the name of the collection that holds them. The last group has the lone ones."""
        self._forget_if_stale()
        groups, lone = [], []
        for name, value, members in self._walk():
            if members or any(issubclass(type(value), each.group_types) for each in self._stage.engines):
                groups.append(Group(name, value, members))
            elif self._is_entity(value):
                lone.append(value)
        grouped = [group.members for group in groups]
        if lone := [each for each in lone if not any(_holds(members, each) for members in grouped)]:
            groups.append(Group("(in no group)", None, lone))
        for engine in self._stage.engines:
            groups = self._stage.safely(engine.arrange, groups) or groups
        return groups

    def instances(self, kind: type) -> list[Any]:
        return [value for _, value, _ in self._walk(kind) if issubclass(type(value), kind)]

    def _forget_if_stale(self) -> None:
        known_for = len(self._stage.engines), self.chosen, [each.entity_types for each in self._stage.engines]
        if known_for != self._known_for or len(self._openers) > _MOST_KNOWN_TYPES:
            self._known_for = known_for
            self._openers.clear()
            self._measures = {Actor: self._measures[Actor]}

    def _walk(self, also: type | tuple[()] = ()) -> Iterator[tuple[str, Any, list[Any]]]:
        """Breadth first, so that each thing gets its shortest name; a key is a better one than an index."""
        seen: dict[int, object] = {}
        items = 0
        level = list(self._roots())
        for _ in range(_MOST_DEPTH):
            deeper: list[Named] = []
            for name, value in level:
                opener, is_sought = self._opener(type(value)), issubclass(type(value), also)
                if id(value) in seen or not (opener or is_sought or self._is_entity(value)):
                    continue
                if len(seen) >= _MOST_VISITS or items > _MOST_ITEMS:
                    return
                seen[id(value)] = value
                members: list[Any] = []
                try:
                    inner: Any = opener(value) if opener else {}
                except RuntimeError:  # another thread is changing it
                    continue
                if type(inner) is dict:
                    deeper += _named(f"{name}.", inner)
                else:
                    items += len(inner)
                    members, others = self._sort_out(inner, also)
                    deeper += _indexed(name, value, inner, others) if others else []
                yield name, value, members
            level = sorted(deeper[: 10 * _MOST_VISITS], key=lambda each: type(each[1]) is not dict)

    def _roots(self) -> Iterator[Named]:
        ownership = self._stage.ownership
        for module in ownership.modules():
            yield from _named("" if module.__name__ == "__main__" else f"{module.__name__}.", vars(module))
        for frame in reversed(stack_of(game_frames().get(ticks.thread or main_thread().ident or 0))):
            if is_function_frame(frame) and ownership.has_namespace(frame.f_globals):
                yield from _named("", read_locals(frame))
        for engine in self._stage.engines:
            yield from self._stage.safely(engine.roots) or ()

    def _sort_out(self, items: Collection[Any], also: type | tuple[()]) -> tuple[list[Any], list[Any]]:
        """A collection's entities, and what else in it may lead to more."""
        kinds = list(map(type, items))
        samples = dict(zip(kinds, items, strict=True))
        entities = {kind for kind, sample in samples.items() if self._is_entity(sample)}
        wanted = {kind for kind in samples.keys() - entities if self._opener(kind) or issubclass(kind, also)}
        members = list(items if len(entities) == len(samples) else _those(items, kinds, entities))
        others = list(_those(items, kinds, wanted)) if wanted else []
        if len(others) > _GLANCE and not any(map(self._may_lead_on, others[:: len(others) // 4])):
            others = []
        # An entity may own others, as a ship its bullets. Of a crowd, only those of a rare class are asked.
        rare = {kind for kind in entities if kinds.count(kind) <= _GLANCE and self._opener(kind)}
        return members, others + (list(_those(items, kinds, rare)) if rare else [])

    def _may_lead_on(self, value: object) -> bool:
        """False for a row of numbers or a particle, of which a game may have thousands."""
        opener = self._opener(type(value))
        inner = opener(value) if opener else [value]
        return not _PLAIN.issuperset(map(type, inner.values())) if type(inner) is dict else bool(inner)

    def _is_entity(self, value: object) -> bool:
        kind = type(value)
        if kind not in self._measures and (measure := self._find_measure(value)):
            self._measures[kind] = measure
        return kind in self._measures

    def _find_measure(self, value: object) -> Measure | None:
        kind = type(value)
        for engine in self._stage.engines:
            if issubclass(kind, engine.entity_types):
                return engine.box
        if issubclass(kind, self.chosen):
            return box_of_rect
        if not issubclass(kind, type) and self._opener(kind) is _fields:  # no property is run unasked
            is_slot = type(class_attribute(kind, "rect")) is MemberDescriptorType
            return box_of_rect if is_slot or "rect" in instance_dict(value) else None
        return None

    def _opener(self, kind: type) -> Callable[[Any], Any] | None:
        """What gives a value's insides: a dict of attributes, or a list of items."""
        if kind not in self._openers:
            self._openers[kind] = self._find_opener(kind)
        return self._openers[kind]

    def _find_opener(self, kind: type) -> Callable[[Any], Any] | None:
        engines, ownership = self._stage.engines, self._stage.ownership
        if any(issubclass(kind, engine.group_types) for engine in engines):
            return lambda group: list(islice(group, MOST_ENTITIES))
        if issubclass(kind, dict):
            return lambda mapping: _items(dict.values(mapping))
        for base in _COLLECTIONS:
            if issubclass(kind, base):
                return lambda items: _items(base.__iter__(items))
        if issubclass(kind, type):
            return lambda each: dict(vars(each)) if ownership.has_class(each) else {}
        is_holder = kind is SimpleNamespace or any(issubclass(kind, each.holder_types) for each in engines)
        return _fields if is_holder or ownership.has_class(kind) else None


def _named(prefix: str, namespace: dict[Any, Any]) -> list[Named]:
    return [
        (prefix + name, value)
        for name, value in list(namespace.items())
        if type(value) not in _PLAIN and type(name) is str and not name.startswith("__")
    ]


def _indexed(name: str, collection: Any, items: Collection[Any], wanted: list[Any]) -> list[Named]:
    keys = list(dict.keys(collection)) if issubclass(type(collection), dict) else []
    labels = dict(zip(map(id, items), keys or range(len(items)), strict=False))
    return [
        (f"{name}[{repr(label) if type(label := labels.get(id(each))) in (str, int) else '…'}]", each)
        for each in wanted
    ]


def _fields(value: object) -> dict[str, Any]:
    fields = dict(instance_dict(value))
    for name, slot in class_attributes(type(value)).items() if not fields else ():
        if type(slot) is MemberDescriptorType:
            try:
                fields[name] = slot.__get__(value)
            except AttributeError:
                continue
    return fields


def _items(items: Any) -> list[Any]:
    """Nothing of a collection that begins with numbers or text."""
    items = iter(items)
    first = list(islice(items, _GLANCE))
    kinds = set(map(type, first))
    if kinds <= _PLAIN and NoneType not in kinds:
        return []
    return first + list(islice(items, MOST_ENTITIES - _GLANCE))


def _those(items: Collection[Any], kinds: list[type], wanted: set[type]) -> Iterator[Any]:
    return compress(items, map(wanted.__contains__, kinds))


def _holds(members: list[Any], entity: object) -> bool:
    return id(entity) in map(id, members)
