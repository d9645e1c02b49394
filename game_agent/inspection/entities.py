"""What the preview of an engine's sprite shows, since the engine's own `repr` tells next to nothing."""

from types import FunctionType
from typing import Any, cast

from ..engines.base import Engine
from ..engines.registry import engines
from ..runtime.faults import attempt
from .attributes import Property, attributes, is_a
from .bodies import body_position, is_body
from .places import place_reader

_IN_PLACE = ("image", "rect")  # the position stands for these


def is_games(own_repr: Any) -> bool:
    return type(own_repr) is FunctionType and engines.services.game_modules.has_namespace(
        own_repr.__globals__
    )


def is_sprite(value: object) -> bool:
    return _engine_of(value) is not None or is_body(value)


def _engine_of(value: object) -> Engine | None:
    return next((engine for engine in engines.installed if is_a(value, engine.entity_types)), None)


def label_of(value: object) -> str:
    return ((engine := _engine_of(value)) and attempt(engine.label, value)) or ""


def position_of(value: object) -> str:
    """Nothing where reading it would run the game's code."""
    place = (engine := _engine_of(value)) and engine.position(value)
    if not place and type(rect := attributes(value).get("rect")).__module__.startswith("pygame"):
        place = cast(Any, rect).topleft
    if not place and (read := body_position if is_body(value) else place_reader(value)):
        place = read(value)
    return " at {:g}, {:g}".format(*place) if place else ""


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
