"""What the preview of an engine's sprite shows, since the engine's own `repr` tells next to nothing."""

from types import FunctionType
from typing import Any

from ..engines.registry import engines
from .attributes import Property, attributes, is_a

_IN_PLACE = ("image", "rect")  # the position stands for these


def is_games(own_repr: Any) -> bool:
    return type(own_repr) is FunctionType and engines.services.game_modules.has_namespace(
        own_repr.__globals__
    )


def is_sprite(value: object) -> bool:
    return any(is_a(value, engine.entity_types) for engine in engines.installed)


def position_of(sprite: object) -> str:
    """Nothing where reading it would run the game's code."""
    known = attributes(sprite)
    rect: Any = known.get("rect")
    if type(rect).__module__.startswith("pygame"):
        return f" at {rect.x:g}, {rect.y:g}"
    for own in ("_", ""):
        places: Any = known.get(f"{own}position"), (known.get(f"{own}x"), known.get(f"{own}y"))
        for place in places:
            numbers = tuple.__getitem__(place, slice(2)) if is_a(place, tuple) else ()
            if len(numbers) == 2 and {type(each) for each in numbers} <= {int, float}:
                return " at {:g}, {:g}".format(*numbers)
    return ""


def own_fields(sprite: object, fields: dict[Any, Any]) -> dict[Any, Any]:
    """Those that the game has given it, with numbers and words first."""
    own = {
        name: value
        for name, value in fields.items()
        if name not in _IN_PLACE and type(value) is not Property and not _is_engines(type(sprite), name)
    }
    return dict(sorted(own.items(), key=lambda each: type(each[1]) not in (bool, int, float, str)))


def _is_engines(kind: type, name: str) -> bool:
    has_class = engines.services.game_modules.has_class
    return any(name in vars(base) and not has_class(base) for base in kind.__mro__)
