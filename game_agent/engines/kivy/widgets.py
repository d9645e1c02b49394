"""The window's tree of widgets, as entities."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from ..kit import MOST_ENTITIES, Actor, Box, Drawing, Group, Stroke, box_around, overlap
from .sdl import open_window

_COMPARED = ("x", "y", "width", "height", "text", "children")
_LIMIT = "on Kivy `pick` and `boxes` go by the widgets' boxes, and not by what their canvases draw"


def box_of(entity: Any) -> Box:
    """A widget's is in the window's coordinates."""
    (x, y), (width, height) = entity.pos, entity.size
    corners = [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]
    widget = sys.modules.get("kivy.uix.widget")
    while widget and isinstance(entity, widget.Widget) and isinstance(entity := entity.parent, widget.Widget):
        methods = (vars(kind).get("to_parent") for kind in type(entity).__mro__)
        to_parent = next(it for it in methods if it and it.__module__.startswith("kivy."))  # not the game's
        corners = [to_parent(entity, *corner) for corner in corners]
    return box_around(corners)


def reader_of_properties(kind: type) -> Callable[[Any], Iterable[object]] | None:
    events = sys.modules.get("kivy._event")
    return _compared_values if events and issubclass(kind, events.EventDispatcher) else None


def _compared_values(thing: Any) -> list[object]:
    """The game's own properties, which a rule may add at any time, and a few of Kivy's. No getter runs."""
    found: dict[str, Any] = {}
    for owner in type(thing).__mro__[::-1]:
        names = _COMPARED if owner.__module__.startswith("kivy.") else list(vars(owner))
        found |= {name: vars(owner)[name] for name in names if name in vars(owner)}
    stored = (it for it in found.values() if type(it).__module__ == "kivy.properties")
    return [_plain(it.get(thing)) for it in stored if type(it).__name__ != "AliasProperty"]


def _plain(value: Any) -> object:
    """Kivy's subclasses would count as a library's objects, and so not be read."""
    if type(value).__module__ != "kivy.properties":
        return value
    return list(value) if isinstance(value, list) else dict(value) if isinstance(value, dict) else value


def _below(parent: Any) -> Iterator[Any]:
    """In the order of drawing."""
    for child in parent.children[::-1]:
        yield child
        yield from _below(child)


def _in_window() -> list[Any]:
    """Without those that only arrange others: Kivy's own layouts, and what fills the window."""

    def is_frame(widget: Any) -> bool:
        return type(widget).__module__.startswith("kivy.") or widget.size == window._size

    widgets = islice(_below(window), MOST_ENTITIES) if (window := open_window()) else ()
    return [widget for widget in widgets if not (widget.children and is_frame(widget))]


def _actor(widget: Any) -> Actor:
    return Actor(widget, id(widget), kind := type(widget).__name__, kind, box_of(widget))


def with_tree(found: list[Group]) -> list[Group]:
    """The game's own collections stay. The rest of the tree takes the place of its lone widgets."""
    named = [group for group in found if group.value is not None]
    known = {id(member) for group in named for member in group.members}
    tree = Group("widgets", members=[_actor(widget) for widget in _in_window() if id(widget) not in known])
    known.update(map(id, _below(window)) if (window := open_window()) else ())
    lone = [group for group in found if group.value is None]
    for group in lone:
        group.members = [member for member in group.members if id(member) not in known]
    return named + [group for group in (tree, *lone) if group.members or group.groups]


class WidgetTree(Drawing):
    limits = frozenset([_LIMIT])

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        if not (window := open_window()):
            return []
        scale, (width, height) = 1 / window._density, window._size
        known = {each.key if type(each) is Actor else key: each for key, each in entities.items()}
        strokes = []
        for widget in _below(window):
            if id(widget) in known and widget.opacity:
                x, y, across, up = (part * scale for part in box_of(widget))
                if box := overlap((x, height - y - up, across, up), (0, 0, width, height)):
                    strokes.append(Stroke(box, entity=known[id(widget)]))
        return strokes

    def clear(self) -> None:
        """The tree is read afresh each time."""
