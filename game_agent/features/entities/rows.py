"""An entity as the host lists it."""

from ....protocol.messages.ticks import ENTITY_FUNCTION, EntityRow
from ...engines.base import Actor
from ...inspection.attributes import instance_dict
from ...inspection.entities import label_of
from .finding import Finder, key_of
from .identity import remember
from .survey import measured

_MOST_NAME = 200


def name_of(entity: object) -> str:
    if type(entity) is Actor:
        return entity.full_name
    name = instance_dict(entity).get("name")
    return f"{type(entity).__name__} {name if type(name) is str else label_of(entity)}".rstrip()


def row_of(entity: object, finder: Finder) -> EntityRow:
    box, key = measured([entity], finder.sure_measure_of(type(entity)))[1], key_of(entity)
    remember(entity)
    return EntityRow(
        str(key),
        name_of(entity)[:_MOST_NAME],
        f"{ENTITY_FUNCTION}({key})",
        box=(box[0], box[1], box[2], box[3]) if box else None,
    )
