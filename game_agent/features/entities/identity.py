"""An entity's key is its address, which a later object may take. This tells the two apart."""

from typing import Any
from weakref import ref

from ...engines.base import MOST_ENTITIES, Actor
from ...runtime.limits import explain
from .finding import key_of


class Identity:
    """Stands for an entity, and does not keep it alive."""

    __slots__ = ("_key", "_kind", "_weak", "name")

    def __init__(self, entity: Any) -> None:
        self._kind = kind = type(entity)
        self.name: str = entity.full_name if kind is Actor else kind.__name__
        self._weak = ref(entity) if kind is not Actor and kind.__weakrefoffset__ else None
        self._key = 0 if self._weak else key_of(entity)

    def is_for(self, entity: object) -> bool:
        if self._weak:
            return self._weak() is entity
        return type(entity) is self._kind and key_of(entity) == self._key


_listed: dict[int, Identity] = {}


def remember(entity: object) -> None:
    if type(entity) is not Actor:
        if len(_listed) > MOST_ENTITIES:
            _listed.clear()
        _listed[id(entity)] = Identity(entity)


def tell_if_another(entity: object) -> None:
    if (earlier := _listed.get(id(entity))) and not earlier.is_for(entity):
        explain(f"the entity with the id {id(entity)} has left the game, and `_entity` now gives a newer one")
    remember(entity)
