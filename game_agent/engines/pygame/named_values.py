"""The objects that a drawing call takes its picture and its place from. It runs no game code."""

import gc
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from inspect import CO_OPTIMIZED
from types import FrameType, MemberDescriptorType
from typing import Any, NamedTuple
from weakref import ref

from ..kit import Line, read_locals
from .arguments import Chain, Chains

Kept = Callable[[], Any]  # gives an object, or None once that has gone
_PLAIN = (int, float, str, tuple, list, dict, type(None))
_POSITIONS = frozenset(("rect", "get_rect", "hitbox", "x", "y", "pos", "position", "center"))
_SIZES = frozenset(("w", "h", "width", "height", "size"))


class Origin(NamedTuple):
    """It has no addresses, since a new entity may get a dead one's before the frame ends."""

    line: Line | None
    pictured: Sequence[Sequence[Kept]] = ()  # for `self.boss.image`: the boss, and then `self`
    placed: Sequence[Kept] = ()  # rects, and objects whose position is read


def origin_of(frame: FrameType, line: Line, picture: Chains, place: Chains, rects: Container[type]) -> Origin:
    has_locals = frame.f_code.co_flags & CO_OPTIMIZED and any(each.is_local for each in picture + place)
    variables = read_locals(frame) if has_locals else {}

    def values(chain: Chain) -> Iterator[tuple[Any, str]]:
        """Each with the attribute that is read from it."""
        value = (variables if chain.is_local else frame.f_globals).get(chain.name)
        for attribute in (*chain.attributes, ""):
            if type(value) in _PLAIN:
                return
            yield value, attribute
            value = attribute and _own_attribute(value, attribute)

    pictured = [[ref(it) for it, _ in values(chain) if _may_be_entity(it)][::-1] for chain in picture]
    placed: list[Kept] = []
    for chain in place:
        for value, attribute in values(chain) if _SIZES.isdisjoint(chain.attributes) else ():
            if type(value) in rects:
                placed.append(strongly(value))
            elif attribute in _POSITIONS and _may_be_entity(value):
                placed.append(ref(value))
    return Origin(line, [each for each in pictured if each], placed)


def strongly(value: object) -> Kept:
    return lambda: value


def fields_of(entity: object) -> list[object]:
    parts = gc.get_referents(entity)
    for part in [each for each in parts if type(each) is dict]:
        parts += part.values()
    return parts


def rect_of(entity: object) -> object:
    """The entity itself if it has none. Only a sprite's may be a property, which its box has run anyway."""
    is_sprite = issubclass(type(entity), sys.modules["pygame"].sprite.Sprite)
    rect = getattr(entity, "rect", None) if is_sprite else _own_attribute(entity, "rect")
    return entity if rect is None else rect


def _may_be_entity(value: object) -> bool:
    """One with slots alone is known by its rect."""
    return bool(type(value).__dictoffset__ and type(value).__weakrefoffset__)


def _own_attribute(value: Any, name: str) -> object:
    kind = type(value)
    if kind.__dictoffset__ and name in (own := object.__getattribute__(value, "__dict__")):
        return own[name]
    slot = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    return slot.__get__(value) if type(slot) is MemberDescriptorType else None
