"""`_entity(key)`, by which an expression names an entity or a group."""

from collections.abc import Iterator

from ...engines.base import Actor
from ...runtime.faults import safely
from ...world.gate import gate
from ...world.source import Source
from .finding import flatten, key_of
from .minimap import the_minimap
from .namesakes import tell_if_another


def find_entity(key: int | str) -> object:
    """A key may be an address, so a replay of the user's statement goes by the place in the list."""
    found: list[tuple[object, object]] = []

    def search(*_: object) -> int:
        found[:] = _everything()
        for place, each in enumerate(found):
            if each[0] == key:
                return place
        raise LookupError("that entity has left the game")

    def load(place: int, call: object) -> int:
        found[:] = _everything()
        return place

    place: int = gate.read(Source("an entity", load=load, spare=search), search)
    if id(entity := found[place][1]) == key:
        tell_if_another(entity)
    return entity


def _everything() -> Iterator[tuple[object, object]]:
    for group in flatten(safely(the_minimap().surveyor.finder.groups) or []):
        yield group.key or group.name, group.value
        for member in group.members:
            yield key_of(member), member.value if type(member) is Actor else member
