"""Panda throws a frame's collisions, and the GUI's comings and goings, in the order of their addresses."""

from bisect import bisect_left
from typing import Any


def save_order(core: Any, events: list[Any]) -> list[int] | None:
    """None if there is only one way to order them."""
    places, ranked = _rank(core, events)
    return [bisect_left(places, place) for place in ranked] if len(places) > 1 else None


def restore_order(core: Any, events: list[Any], order: list[int]) -> list[Any]:
    places, ranked = _rank(core, events)
    if len(places) != len(order):  # the replay has departed, and its next check will say how
        return events
    moves = {places[index]: place for index, place in zip(order, ranked, strict=True)}
    return [events[moves.get(place, place)] for place in range(len(events))]


def _rank(core: Any, events: list[Any]) -> tuple[list[int], list[int]]:
    """The places of such events: as they are, and in an order that is the same in every run."""
    things = {}
    for place, event in enumerate(events if len(events) > 1 else ()):
        if isinstance(thing := subject_of(event), (core.CollisionEntry, core.PGMouseWatcherParameter)):
            things[place] = thing

    def key(place: int) -> list[object]:
        entry, details = things[place], [events[place].name]
        if isinstance(entry, core.CollisionEntry):
            for path in (entry.getFromNodePath(), entry.getIntoNodePath()):
                details += [str(path), () if path.isEmpty() else tuple(path.getNetTransform().getPos())]
        return details

    return list(things), sorted(things, key=key) if len(things) > 1 else list(things)


def subject_of(event: Any) -> Any:
    """The object that is its only parameter, if any."""
    if event.getNumParameters() != 1 or (parameter := event.getParameter(0)).isEmpty():
        return None
    return parameter.getTypedRefCountValue() if parameter.isTypedRefCount() else parameter.getPtr()
