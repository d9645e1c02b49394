"""Turtles and the items of canvases, as entities."""

import math
from dataclasses import dataclass
from typing import Any

from ..kit import MOST_ENTITIES, Actor, Box, Group, box_around, explain
from .interpreters import ALL_WIDGETS, Interpreter, interpreters

_CANVASES = f"""{ALL_WIDGETS}
    lmap it $all {{if {{[winfo class $it] ne "Canvas"}} continue; set it}}
"""
_ITEMS = """
    lmap item [lrange [$it find all] 0 $last] {
        list $item [$it type $item] [$it gettags $item] [$it coords $item] [$it bbox $item]
    }
"""
_NOT_EXACT = "a replay does not run the game's own Tcl code, so it does not know the items of its canvases"
_ELSEWHERE = "only Tk's own thread can list the items of a canvas, as in a stop at one of its lines"
_BY_COORDINATES = ("rectangle", "oval")  # Tk's own box of one has a margin


@dataclass
class CanvasItem:
    """As it was when the entities were listed."""

    canvas: str
    id: int
    type: str
    tags: list[str]
    coords: list[float]


def box_of_turtle(turtle: Any) -> Box:
    """In turtle's own coordinates. Nothing is asked of Tk."""
    (x, y), screen = turtle._position, turtle.screen
    shape = screen._shapes[turtle.turtle.shapeIndex]
    if shape._type == "image":
        return x, y, 0, 0
    points = shape._data if shape._type == "polygon" else [it for part in shape._data for it in part[0]]
    a, b, c, d = turtle._shapetrafo if turtle._resizemode == "user" else (1, 0, 0, 1)
    angle = math.atan2(turtle._orient[1] * screen.yscale, turtle._orient[0] * screen.xscale)
    cos, sin = math.cos(angle), math.sin(angle)
    bent = [(a * across + b * along, c * across + d * along) for across, along in points]
    turned = [(sin * across + cos * along, sin * along - cos * across) for across, along in bent]
    return box_around(
        [(x + right / screen.xscale, y + up / screen.yscale) for right, up in turned] or [(x, y)]
    )


def with_canvases(found: list[Group], turtle: Any) -> list[Group]:
    """The game's own collections stay. The other turtles are one group, and so is each canvas."""
    screens = turtle.RawTurtle.screens + [it for it in [turtle.Turtle._screen] if it] if turtle else []
    named = [group for group in found if group.value is not None]
    known = {id(member) for group in named for member in group.members}
    turtles = {id(it): it for screen in screens for it in screen._turtles if id(it) not in known}
    groups = [Group("turtles", members=[_actor(each) for each in turtles.values() if each._shown])]
    theirs = {getattr(screen.cv, "_canvas", screen.cv)._w for screen in screens}
    if interpreters.has_elsewhere and not screens:
        explain(_ELSEWHERE)
    for interpreter in interpreters.with_windows():
        for canvas in interpreter.words(interpreter.run(_CANVASES)):
            if canvas not in theirs and not interpreter.is_exact:
                explain(_NOT_EXACT)
            elif canvas not in theirs:
                groups.append(Group(canvas.lstrip(".!"), members=_items(interpreter, canvas, bool(turtle))))
    for group in (lone := [group for group in found if group.value is None]):
        group.members = [member for member in group.members if id(member) not in turtles]
    return named + [group for group in groups + lone if group.members or group.groups]


def _actor(turtle: Any) -> Actor:
    is_plain = type(turtle).__module__ == "turtle"
    kind = str(turtle.turtle.shapeIndex) if is_plain else type(turtle).__name__
    return Actor(turtle, id(turtle), kind, kind, box_of_turtle(turtle))


def _items(interpreter: Interpreter, canvas: str, y_is_up: bool) -> list[Actor]:
    actors, split = [], interpreter.tk.splitlist
    for row in split(interpreter.run(_ITEMS, it=canvas, last=MOST_ENTITIES - 1) or ""):
        (number,), (kind,), tags, coords, edges = map(
            interpreter.words, (it if type(it) is tuple else str(it) for it in split(row))
        )
        item = CanvasItem(
            canvas, int(number), kind, [it for it in tags if it != "current"], [*map(float, coords)]
        )
        if edges:  # a hidden one has none
            left, top, right, bottom = item.coords if kind in _BY_COORDINATES else map(float, edges)
            box = left, -bottom if y_is_up else top, right - left, bottom - top
            key = hash((interpreter.number, canvas, item.id)) % (1 << 40)
            label = item.tags[0] if item.tags else kind
            actors.append(Actor(item, key, f"{label} {number}", label, box))
    return actors
