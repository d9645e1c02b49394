"""Where an object without a `rect` is, read so that none of the game's code runs."""

import re
from collections.abc import Callable
from functools import partial
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from ..engines.base import Box
from .attributes import MISSING, backing_name, class_attribute, instance_dict, is_a, module_of, type_name
from .bodies import body_box, body_position, is_body

Point = tuple[float, float]
Reader = Callable[[Any], Any]

_POSITIONS = ("pos", "position", "_pos", "_position")
_AXES = (("x", "y"), ("_x", "_y"))
_SIZES = (("width", "height"), ("w", "h"))
_GEOMETRY = frozenset(["x", "y", "z", "w", "h", "width", "height"])
_ARITHMETIC = ("__add__", "__sub__", "__mul__", "__iadd__")
_POINT_NAME = re.compile(
    r"(Point|Vec|Vector|V|XY|Pos|Position|Coord|Coordinate|Location|Offset|Size|Dir|Direction|Vel|Velocity"
    r"|Speed|Acceleration|Force|Vertex|Rect|Rectangle)s?(\d[A-Za-z]?)?(Component)?$"
)
_stored = object.__getattribute__  # it never falls back on a `__getattr__`


def place_reader(value: object) -> Callable[[Any], Point] | None:
    """What gives the position of an object that is built like this one."""
    for name in _POSITIONS:
        if (read := _reader(value, name)) and (as_point := _point_reader(read(value))):
            return partial(_through, read, type(read(value)), as_point)
    for names in _AXES:
        if pair := _pair_reader(value, names):
            return pair
    if (body := _reader(value, "body")) and is_body(body(value)):
        return lambda each: body_position(body(each))
    return None


def box_reader(value: object) -> Callable[[Any], Box] | None:
    """As `place_reader`. The position is a corner where there is a size, and the middle of a radius."""
    if not (place := place_reader(value)):
        return None
    if (body := _reader(value, "body")) and is_body(body(value)):
        return lambda each: body_box(body(each))
    if (radius := _reader(value, "radius") or _reader(value, "r")) and _is_number(radius(value)):
        if not _reader(value, "g"):  # or that is its red
            return lambda each: _around(place(each), _number(radius(each)))
    for names in _SIZES:
        if size := _pair_reader(value, names):
            return lambda each: place(each) + size(each)
    if (read := _reader(value, "size")) and _is_number(read(value)):
        return lambda each: place(each) + (_number(read(each)),) * 2
    if read and (as_point := _point_reader(read(value))):
        return lambda each: place(each) + _through(read, None, as_point, each)
    return lambda each: (*place(each), 0, 0)


def sure_box_reader(value: object) -> Callable[[Any], Box] | None:
    """A game may mean a position as a corner or as the middle, so only a body has more than a point."""
    if has_body(value):
        return box_reader(value)
    place = place_reader(value)
    return (lambda each: (*place(each), 0, 0)) if place else None


def rect_reader(value: object) -> Callable[[Any], Box] | None:
    """For an object that is itself a native rectangle, as one of a subclass of pygame's `Rect` is."""
    sides = [class_attribute(type(value), name) for name in "xywh"]
    if any(type(side) is not GetSetDescriptorType for side in sides):
        return None
    x, y, width, height = (side.__get__ for side in sides)
    return lambda each: (x(each), y(each), width(each), height(each))


def has_body(value: object) -> bool:
    read = _reader(value, "body")
    return bool(read and is_body(read(value)))


def is_point(value: object) -> bool:
    """A vector, or a pair of numbers that is named for what it measures. It is no thing in the game."""
    kind = type(value)
    if any(class_attribute(kind, name) is not MISSING for name in _ARITHMETIC):
        return True
    return bool(_POINT_NAME.search(type_name(kind))) and is_bare(value)


def is_bare(value: object) -> bool:
    """It holds a place or a size, and nothing else."""
    names = [*instance_dict(value), *_slots(type(value))]
    return _GEOMETRY.issuperset(str(name).lstrip("_") for name in names)


def _slots(kind: type) -> list[str]:
    spaces = map(vars, kind.__mro__)
    return [name for space in spaces for name, it in space.items() if type(it) is MemberDescriptorType]


def _reader(value: object, name: str) -> Reader | None:
    """For an attribute that this object has, and that is stored."""
    found = class_attribute(type(value), name)
    if type(found) is not MemberDescriptorType and class_attribute(type(found), "__get__") is not MISSING:
        if not (name := backing_name(value, found)):
            return None
        return _reader(value, name)
    try:
        _stored(value, name)
    except AttributeError:
        return None
    return lambda each: _stored(each, name)


def _pair_reader(value: object, names: tuple[str, str]) -> Callable[[Any], Point] | None:
    first, second = (_reader(value, name) for name in names)
    if first and second and _is_number(first(value)) and _is_number(second(value)):
        return lambda each: (_number(first(each)), _number(second(each)))
    return None


def _point_reader(point: Any) -> Callable[[Any], Point] | None:
    kind = type(point)
    if base := next((it for it in (tuple, list) if is_a(point, it)), None):
        read: Reader = lambda each: base.__getitem__(each, slice(4))  # noqa: E731
    elif kind is complex:
        read = lambda each: (each.real, each.imag)  # noqa: E731
    elif (module_of(kind), type_name(kind)) == ("numpy", "ndarray"):
        read = lambda each: each.tolist() if each.shape in ((2,), (3,)) else ()  # noqa: E731
    elif _has_native_axes(kind):
        axes = [class_attribute(kind, name) for name in "xy"]
        read = lambda each: [axis.__get__(each) for axis in axes]  # noqa: E731
    elif (module_of(kind), type_name(kind)) == ("_cffi_backend", "__CDataOwn"):  # never a loose pointer
        read = lambda each: (getattr(each, "x", None), getattr(each, "y", None))  # noqa: E731
    else:
        return _pair_reader(point, _AXES[0]) or _pair_reader(point, _AXES[1])
    numbers = read(point)
    if len(numbers) in (2, 3) and all(map(_is_number, numbers)):
        return lambda each: (_number((found := read(each))[0]), _number(found[1]))
    return None


def _has_native_axes(kind: type) -> bool:
    return all(type(class_attribute(kind, name)) is GetSetDescriptorType for name in "xy")


def _through(read: Reader, kind: type | None, as_point: Callable[[Any], Point], value: object) -> Point:
    """A game may store a tuple in one object, and a vector in the next."""
    if type(point := read(value)) is kind:
        return as_point(point)
    if not (own := _point_reader(point)):
        raise TypeError("its position is no point")
    return own(point)


def _is_number(value: object) -> bool:
    kind = type(value)
    is_numpys = module_of(kind) == "numpy" and type_name(kind).startswith(("float", "int", "uint"))
    return kind is float or kind is int or is_numpys


def _number(value: Any) -> float:
    if type(value) is float or type(value) is int or _is_number(value):
        return value  # type: ignore[no-any-return]
    raise TypeError("it is no number")


def _around(middle: Point, radius: float) -> Box:
    return middle[0] - radius, middle[1] - radius, 2 * radius, 2 * radius
