"""`_entity(key)`, by which an expression names an entity or a group."""

from collections.abc import Iterator

from ...engines.base import Actor
from ...runtime.faults import safely
from ...world.gate import gate
from ...world.source import Source
from .finding import Finder, flatten, key_of
from .identity import tell_if_another
from .minimap import the_minimap


def find_entity(key: int | str) -> object:
    """A key may be an address, so a replay of the user's statement goes by the place in the list."""
    found: list[tuple[object, object]] = []
    finder = the_minimap().surveyor.finder

    def search(*_: object) -> int:
        found[:] = _everything(finder)
        for place, each in enumerate(found):
            if each[0] == key:
                return place - len(found)
        raise LookupError("that entity has left the game")

    def load(place: int, call: object) -> int:
        """A place that counts from the start is in a list that has no entity without a `rect`."""
        found[:] = _everything(finder if place < 0 else finder.of_rects_alone())
        return place

    place: int = gate.read(Source("an entity", load=load, spare=search), search)
    if id(entity := found[place][1]) == key:
        tell_if_another(entity)
    return entity


def group_roots(names: set[str]) -> dict[str, object]:
    return the_minimap().surveyor.finder.group_roots(names)


def _everything(finder: Finder) -> Iterator[tuple[object, object]]:
    for group in flatten(safely(finder.groups) or []):
        yield group.key or group.name, group.value
        for member in group.members:
            yield key_of(member), member.value if type(member) is Actor else member
