"""An entity's key is its address, which a later object may take. Says so when the user meets one."""

from weakref import ref

from ...engines.base import MOST_ENTITIES, Actor
from ...runtime.limits import explain

_known: dict[int, "ref[object]"] = {}


def remember(entity: object) -> None:
    if type(entity) is not Actor and type(entity).__weakrefoffset__:
        if len(_known) > MOST_ENTITIES:
            _known.clear()
        _known[id(entity)] = ref(entity)


def tell_if_another(entity: object) -> None:
    if (earlier := _known.get(id(entity))) and earlier() is not entity:
        explain(f"the entity with the id {id(entity)} has left the game, and `_entity` now gives a newer one")
    remember(entity)
