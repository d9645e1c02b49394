"""Finds a game's entities by following its variables, so that nothing is patched and nothing kept alive."""

import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from itertools import compress, islice
from threading import main_thread
from types import FrameType, FunctionType, MemberDescriptorType, NoneType, SimpleNamespace
from typing import Any

from ...engines.base import MOST_ENTITIES, Actor, Box, Group, box_of_rect
from ...engines.registry import Engines
from ...inspection.attributes import MISSING, class_attribute, class_attributes, instance_dict
from ...inspection.bodies import bodies_of, body_box, is_body, is_shape, is_space, shape_box
from ...inspection.places import box_reader, has_body, is_bare, is_point, rect_reader, sure_box_reader
from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.faults import attempt, safely
from ...runtime.game_modules import main_module
from ...runtime.threads import game_frames, stack_of
from ...world.ticks import ticks
from .components import ESPERS_OWN, Measure, group_of, is_world, world_of_module
from .paths import Listed, Named, indexed

_MOST_VISITS = 4000
_MOST_ITEMS = 100_000
_MOST_DEPTH = 8
_MOST_KNOWN_TYPES = 2000
_GLANCE = 16  # items that tell what a long collection holds
_PLAIN = frozenset((NoneType, bool, int, float, str, bytes, FunctionType, type(len)))
_COLLECTIONS = (list, tuple, set, frozenset, deque)


def flatten(groups: list[Group]) -> Iterator[Group]:
    for group in groups:
        yield group
        yield from flatten(group.groups)


def key_of(entity: object) -> int:
    return entity.key if type(entity) is Actor else id(entity)


class Finder:
    def __init__(self, engines: Engines, *, needs_rect: bool = False) -> None:
        self._registry, self._needs_rect = engines, needs_rect
        self._placed: set[type] = set()  # the classes that are entities only by their position
        self._guessed: dict[type, Measure] = {}  # whose position may be a corner or the middle: just that
        self.chosen: tuple[type, ...] = ()  # classes that the game has called entities
        self.unwound_frames: Callable[[], list[FrameType]] = list
        self._engines, self._services = engines.installed, engines.services
        self._openers: dict[type, Callable[[Any], Any] | None] = {}
        self._measures: dict[type, Measure] = {Actor: lambda actor: actor.box}
        self._known_for: object = None
        self.limits: set[str] = set()  # that the last search met

    def measure_of(self, kind: type) -> Measure:
        return self._measures[kind]

    def sure_measure_of(self, kind: type) -> Measure:
        """For showing. Where the box would be a guess, it gives a point."""
        return self._guessed.get(kind) or self._measures[kind]

    def box_of(self, entity: object) -> Box | None:
        return self._measures[type(entity)](entity)

    def has_guessed_box(self, entity: object) -> bool:
        return type(entity) in self._guessed

    def group_roots(self, names: set[str]) -> dict[str, Any]:
        """What those mean with which the name of a group begins."""
        known = dict(reversed(list(self._roots())))
        found = {name: known.get(name, sys.modules.get(name)) for name in names}
        if not (found := {name: value for name, value in found.items() if value is not None}):
            return {}
        firsts = {re.split(r"[.\[\]]", each.name.lstrip("[*"))[0] for each in flatten(self.groups())}
        return {name: value for name, value in found.items() if name in firsts}

    def of_rects_alone(self) -> "Finder":
        finder = Finder(self._registry, needs_rect=True)
        finder.chosen, finder.unwound_frames = self.chosen, self.unwound_frames
        return finder

    def groups(self) -> list[Group]:
        """Entities under the name of the collection that holds them. The last group has the lone ones."""
        self._forget_if_stale()
        groups, lone, names = [], [], set()
        worlds: list[Named] = [("esper", world)] if (world := world_of_module()) else []
        for name, value, members in self._walk():
            if self._opener(type(value)) in (_no_fields, _beside_components):
                worlds.append((name, value))
            elif members or any(issubclass(type(value), each.group_types) for each in self._engines):
                groups.append(Group(name, value, members, key=id(value) if name in names else 0))
                names.add(name)
            elif attempt(self._is_entity, value):
                lone.append(value)
        for name, world in () if self._needs_rect else worlds:
            if (group := attempt(group_of, name, world, self._measure_if_entity)) and group.members:
                groups.append(group)
        if alone := {id(each): each for each in lone}:
            for group in groups:
                for address in alone.keys() & map(id, group.members):
                    del alone[address]
            groups += [Group("(in no group)", None, list(alone.values()))] * bool(alone)
        for engine in self._registry.outermost():
            groups = safely(engine.arrange, groups) or groups
        return groups

    def instances(self, kind: type) -> list[Any]:
        return [value for _, value, _ in self._walk(kind) if issubclass(type(value), kind)]

    def _forget_if_stale(self) -> None:
        while self._placed:  # its sample may have been half built, and have a `rect` by now
            del self._measures[kind := self._placed.pop()]
            self._guessed.pop(kind, None)
        known_for = len(self._engines), self.chosen, [each.entity_types for each in self._engines]
        if known_for != self._known_for or len(self._openers) > _MOST_KNOWN_TYPES:
            self._known_for = known_for
            self._openers.clear()
            self._guessed.clear()
            self._measures = {Actor: self._measures[Actor]}

    def _walk(self, also: type | tuple[()] = ()) -> Iterator[tuple[str, Any, list[Any]]]:
        """Breadth first, so that each thing gets its shortest name; a key is a better one than an index."""
        seen: dict[int, object] = {}
        items, self.limits = 0, set()
        level = list(self._roots())
        for _ in range(_MOST_DEPTH):
            deeper: list[Named] = []
            for name, value in level:
                if id(value) in seen or not (found := attempt(self._visit, name, value, also)):
                    continue
                members, inner, size = found
                seen[id(value)] = value
                items += size
                deeper += inner
                yield name, value, members
                if len(seen) >= _MOST_VISITS or items > _MOST_ITEMS:
                    self.limits.add(
                        f"the search ends after {_MOST_VISITS:,} objects or {_MOST_ITEMS:,} items"
                    )
                    return
            level = sorted(deeper, key=lambda each: type(each[1]) is not dict)
        if any(id(it) not in seen and attempt(self._visit, name, it, also) for name, it in level[:_GLANCE]):
            self.limits.add(f"the search goes {_MOST_DEPTH} steps deep")

    def _visit(
        self, name: str, value: object, also: type | tuple[()]
    ) -> tuple[list[Any], list[Named], int] | None:
        """Its entities, what else it leads to, and how many items that took. None if it is of no interest."""
        if not (opener := self._opener(type(value))):
            return ([], [], 0) if issubclass(type(value), also) or self._is_entity(value) else None
        if type(inner := opener(value)) is dict:
            fields = _named(f"{name}.", inner)
            return [], [each for each in fields if not attempt(self._is_part, each[1], value)], 0
        if len(inner) >= MOST_ENTITIES:
            self.limits.add(f"only the first {MOST_ENTITIES:,} of {name} are read")
        members, others = self._sort_out(inner, also)
        return members, indexed(name, value, inner, others) if others else [], len(inner)

    def _is_part(self, value: object, holder: object) -> bool:
        """Such as an entity's target or hit box, which has a position and nothing else."""
        if self._opener(type(value)) is not _fields or not self._is_entity(value):
            return False
        return type(value) in self._placed and is_bare(value) and self._is_entity(holder)

    def _roots(self) -> Iterator[Named]:
        game_modules = self._services.game_modules
        for module in game_modules.modules():
            yield from _named(main_module.prefix_of(vars(module)), vars(module))
        running = stack_of(game_frames().get(ticks.thread or main_thread().ident or 0))
        for frame in reversed(self.unwound_frames() + running):
            if is_function_frame(frame) and game_modules.has_namespace(frame.f_globals):
                yield from _named("", read_locals(frame))
        for engine in self._engines:
            yield from safely(engine.roots) or ()

    def _sort_out(self, items: Collection[Any], also: type | tuple[()]) -> tuple[list[Any], list[Any]]:
        """A collection's entities, and what else in it may lead to more."""
        kinds = list(map(type, items))
        samples = dict(zip(kinds, items, strict=True))
        entities = {kind for kind, sample in samples.items() if attempt(self._is_entity, sample)}
        members = list(items if len(entities) == len(samples) else _those(items, kinds, entities))
        entities -= self._placed  # any number of those may each hold a sprite
        wanted = {kind for kind in samples.keys() - entities if self._opener(kind) or issubclass(kind, also)}
        others = list(_those(items, kinds, wanted)) if wanted else []
        if len(others) > _GLANCE and all(
            attempt(self._may_lead_on, each, also) is False for each in others[:: len(others) // 4]
        ):
            others = []
        # An entity may own others, as a ship its bullets. Of a crowd, only those of a rare class are asked.
        rare = {kind for kind in entities if kinds.count(kind) <= _GLANCE and self._opener(kind)}
        for kind in entities - rare:
            if self._opener(kind) and attempt(self._holds_entities, samples[kind]):
                self.limits.add(f"of more than {_GLANCE} {kind.__name__} objects, none is searched inside")
        return members, others + (list(_those(items, kinds, rare)) if rare else [])

    def _holds_entities(self, entity: object) -> bool:
        """In a collection of its own, as a ship holds its bullets."""
        for value in _fields(entity).values():
            if (opener := self._opener(type(value))) and type(inner := opener(value)) is list:
                if any(map(self._is_entity, inner[:1])) and not any(each is entity for each in inner):
                    return True
        return False

    def _may_lead_on(self, value: object, also: type | tuple[()]) -> bool:
        """False for a row of numbers or a particle, of which a game may have thousands."""
        opener = self._opener(type(value))
        inner = opener(value) if opener else [value]
        if type(inner) is not dict:
            return bool(inner)
        if type(value) not in self._placed:
            return not _PLAIN.issuperset(map(type, inner.values()))
        return any(issubclass(type(each), also) or self._is_of_interest(each) for each in inner.values())

    def _is_of_interest(self, value: Any) -> bool:
        """Not a picture, a vector or a colour."""
        if type(value) is tuple and value and _PLAIN.issuperset(map(type, value)):
            return False
        return bool(self._opener(type(value))) or self._is_entity(value)

    def _measure_if_entity(self, value: object) -> Measure | None:
        return self.sure_measure_of(type(value)) if self._is_entity(value) else None

    def _is_entity(self, value: object) -> bool:
        kind = type(value)
        if kind not in self._measures and (measure := self._find_measure(value)):
            self._measures[kind] = measure
        return kind in self._measures

    def _find_measure(self, value: object) -> Measure | None:
        kind = type(value)
        for engine in self._engines:
            if issubclass(kind, engine.entity_types):
                return engine.box
        is_chosen, is_games = issubclass(kind, self.chosen), self._opener(kind) is _fields
        if not (is_chosen or is_games or is_body(value) or is_shape(value)):
            return None
        rect = class_attribute(kind, "rect")
        if type(rect) is MemberDescriptorType or "rect" in instance_dict(value):
            return box_of_rect
        if is_chosen:  # no property is run unasked
            if rect is MISSING and attempt(box_of_rect, value) is None:
                return self._by_place(value, is_chosen=True) or box_of_rect
            if rect is MISSING and not rect_reader(value):
                self._guessed[kind] = lambda entity: (*box_of_rect(entity)[:2], 0, 0)
            return box_of_rect
        if measure := self._by_place(value, is_chosen=False):
            self._placed.add(kind)
        elif type(rect) is property and type(rect.fget) is FunctionType:
            self.limits.add(
                f"the property {rect.fget.__qualname__} is run only for classes named in `minimap`"
            )
        return measure

    def _by_place(self, value: object, *, is_chosen: bool) -> Measure | None:
        if self._needs_rect or type(value) is SimpleNamespace:  # of which no two need be alike
            return None
        if is_body(value) or is_shape(value):
            return body_box if is_body(value) else shape_box
        if (own := rect_reader(value)) and not is_point(value):
            return own
        if not (measure := box_reader(value)) or (is_point(value) and not is_chosen):
            return None
        if not has_body(value) and (point := sure_box_reader(value)):
            self._guessed[type(value)] = point
        return measure

    def _opener(self, kind: type) -> Callable[[Any], Any] | None:
        """What gives a value's insides: a dict of attributes, or a list of items."""
        if kind not in self._openers:
            self._openers[kind] = self._find_opener(kind)
        return self._openers[kind]

    def _find_opener(self, kind: type) -> Callable[[Any], Any] | None:
        engines, game_modules = self._engines, self._services.game_modules
        for engine in engines:
            if issubclass(kind, engine.group_types):
                return lambda group: list(islice(engine.members(group), MOST_ENTITIES))
        if issubclass(kind, dict):
            return lambda mapping: _items(dict.values(mapping))
        for base in _COLLECTIONS:
            if issubclass(kind, base):
                return lambda items: _items(base.__iter__(items))
        if is_space(kind) and not self._needs_rect:
            own = _fields if game_modules.has_class(kind) else _no_fields
            return lambda space: own(space) | {"bodies": Listed(bodies_of(space))}
        if is_world(kind):
            return _beside_components if game_modules.has_class(kind) else _no_fields
        if issubclass(kind, type):
            return lambda each: dict(vars(each)) if game_modules.has_class(each) else {}
        is_holder = kind is SimpleNamespace or any(issubclass(kind, each.holder_types) for each in engines)
        return _fields if is_holder or game_modules.has_class(kind) else None


def _named(prefix: str, namespace: dict[Any, Any]) -> list[Named]:
    return [
        (prefix + name, value)
        for name, value in list(namespace.items())
        if (type(type(value)) is not type or type(value) not in _PLAIN)  # a metaclass may refuse a hash
        and type(name) is str
        and not name.startswith("__")
    ]


def _no_fields(value: object) -> dict[str, Any]:
    return {}


def _beside_components(world: object) -> dict[str, Any]:
    """What a game's subclass of esper's world has added."""
    return {name: value for name, value in _fields(world).items() if name not in ESPERS_OWN}


def _fields(value: object) -> dict[str, Any]:
    if fields := dict(instance_dict(value)):
        return fields
    for name, slot in class_attributes(type(value)).items():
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
