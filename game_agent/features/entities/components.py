"""The entities of esper, each of which is a number with some components."""

import re
import sys
from collections.abc import Callable
from itertools import islice
from typing import Any

from ...engines.base import MOST_ENTITIES, Actor, Box, Group
from ...inspection.attributes import instance_dict, module_of, type_name
from ...inspection.places import sure_box_reader
from ...runtime.faults import attempt

Measure = Callable[[Any], Box | None]
ESPERS_OWN = ("_entities", "_components", "_get_component_cache", "_get_components_cache")
_PLACE = re.compile("pos|transform|loc|body|phys|sprite|render", re.IGNORECASE)
_NO_PLACE = re.compile("vel|speed|accel|force|dir|target|size|scale|offset|move|goal|dest", re.IGNORECASE)


def world_of_module() -> dict[str, Any] | None:
    """From esper 3 on, the present world is the module's own state."""
    state = vars(sys.modules.get("esper") or sys)
    return state if type(state.get("_entities")) is dict else None


def is_world(kind: type) -> bool:
    """Of esper 2."""
    return any((module_of(base), type_name(base)) == ("esper", "World") for base in kind.__mro__)


def group_of(name: str, world: object, measure_of: Callable[[Any], Measure | None]) -> Group:
    """An entity's value is its components by their classes. `measure_of` knows sprites and bodies."""
    state = world if type(world) is dict else instance_dict(world)
    entities, dead = state["_entities"], state.get("_dead_entities", ())
    ways: dict[tuple[type, ...], tuple[str, Any]] = {}
    actors = []
    for number, parts in list(islice(entities.items(), MOST_ENTITIES)):
        if number not in dead:
            if (kinds := tuple(parts)) not in ways:
                ways[kinds] = "+".join(map(type_name, kinds)) or "entity", attempt(_way, parts, measure_of)
            kind, way = ways[kinds]
            box = way and attempt(way[1], parts[way[0]])
            actors.append(Actor(parts, id(parts), f"{kind} {number}", kind, box))
    return Group(f"{name}._entities", entities, actors)


def _way(parts: dict[type, Any], measure_of: Callable[[Any], Measure | None]) -> tuple[type, Measure] | None:
    """The component that says where the entity is. A velocity has an `x` and a `y` too."""
    likely = [kind for kind in parts if not _NO_PLACE.search(type_name(kind))]
    for kind in sorted(likely, key=lambda kind: not _PLACE.search(type_name(kind))):
        if measure := measure_of(parts[kind]) or sure_box_reader(parts[kind]):
            return kind, measure
    return None
