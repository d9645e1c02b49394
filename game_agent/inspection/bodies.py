"""pymunk's bodies, shapes and spaces. It asks pymunk's own classes, so no override of the game's runs."""

import sys
from typing import Any

from ..engines.base import Box


def _is(kind: type, name: str) -> bool:
    base = vars(sys.modules.get("pymunk") or sys).get(name)
    return isinstance(base, type) and type.__subclasscheck__(base, kind)


def _read(value: object, kind: str, name: str) -> Any:
    return getattr(getattr(sys.modules["pymunk"], kind), name).__get__(value)


def is_body(value: object) -> bool:
    return _is(type(value), "Body")


def is_shape(value: object) -> bool:
    return _is(type(value), "Shape")


def is_space(kind: type) -> bool:
    return _is(kind, "Space")


def bodies_of(space: object) -> list[Any]:
    """With the one that holds its walls, if it has any."""
    bodies, static = list(_read(space, "Space", "bodies")), vars(space).get("_static_body")
    return bodies + [static] * (static is not None and bool(_read(static, "Body", "shapes")))


def body_position(body: object) -> tuple[float, float]:
    x, y = _read(body, "Body", "position")
    return x, y


def body_box(body: object) -> Box:
    return _box_of(list(_read(body, "Body", "shapes"))) or (*body_position(body), 0, 0)


def shape_box(shape: object) -> Box | None:
    return _box_of([shape])


def _box_of(shapes: list[Any]) -> Box | None:
    """As of the last step. To bring a shape's box up to date would change the next one."""
    boxes = [_read(each, "Shape", "bb") for each in shapes if _read(each, "Shape", "space") is not None]
    if not boxes:
        return None
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights) - min(lefts), max(tops) - min(bottoms)
