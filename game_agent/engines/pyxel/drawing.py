"""Where a frame has drawn, for `pick` and `boxes`.

Pyxel has no sprites. A call is for an entity if a method of that entity makes it, and draws where it is.
"""

import sys
from collections.abc import Callable
from functools import partial
from inspect import getattr_static
from math import cos, radians, sin
from types import MemberDescriptorType
from typing import Any, NamedTuple

from ..kit import (
    Box,
    Drawing,
    EngineServices,
    Line,
    Patcher,
    Stroke,
    attempt,
    box_around,
    game_line,
    is_agent_frame,
    overlap,
    read_locals,
)
from .overlay import Overlay

_Call = Callable[..., Any]
_ON_IMAGES = "`pick` and `boxes` do not follow what the game draws through the methods of a Pyxel `Image`"
_NOT_TO_FIT = "`pick` and `boxes` do not follow a Pyxel game that uses `integer_scale`"


def _rectangle(x: float, y: float, w: float, h: float, col: int) -> Box:
    return x, y, w, h


def _circle(x: float, y: float, r: float, col: int) -> Box:
    return x - r, y - r, 2 * r + 1, 2 * r + 1


def _corners(*numbers: float) -> Box:
    x, y, width, height = box_around(list(zip(numbers[0::2], numbers[1::2], strict=False)))
    return x, y, width + 1, height + 1


def _text(x: float, y: float, s: str, col: int, font: Any = None) -> Box | None:
    """A font of the game's does not tell its height."""
    rows = s.split("\n")
    return None if font else (x, y, 4 * max(map(len, rows)), 6 * len(rows))


def _copy(x: float, y: float, *args: Any, **kwargs: Any) -> Box:
    names = "source", "u", "v", "w", "h", "colkey", "rotate", "scale"
    given = dict(zip(names, args, strict=False)) | kwargs
    w, h, angle, scale = (
        abs(given["w"]),
        abs(given["h"]),
        radians(given.get("rotate") or 0),
        given.get("scale"),
    )
    across, down, scale = abs(cos(angle)), abs(sin(angle)), 1 if scale is None else scale
    width, height = (w * across + h * down) * scale, (w * down + h * across) * scale
    return x + (w - width) / 2, y + (h - height) / 2, width, height


_MEASURES: dict[str, _Call] = {
    "rect rectb elli ellib": _rectangle,
    "circ circb": _circle,
    "pset line tri trib": _corners,
    "blt bltm": _copy,
    "text": _text,
}


class Viewing:
    """What a game may have set in any earlier frame, and Pyxel does not tell."""

    def __init__(self, pyxel: Any, services: EngineServices) -> None:
        self.camera: tuple[float, float] = (0, 0)
        self.has_integer_scale = False
        services.wrap(pyxel, "camera", self._on_camera)
        services.wrap(pyxel, "integer_scale", self._on_integer_scale)

    def _on_camera(self, call: _Call, /, x: float | None = None, y: float | None = None) -> None:
        call(x, y)
        self.camera = x or 0, y or 0

    def _on_integer_scale(self, call: _Call, /, enabled: bool) -> None:
        call(enabled)
        self.has_integer_scale = enabled


class _Drawn(NamedTuple):
    box: Box  # before the camera
    camera: tuple[float, float]
    line: Line | None
    owner: int  # the id of its caller's `self`


class DrawCalls(Drawing):
    def __init__(
        self, pyxel: Any, services: EngineServices, overlay: Overlay, view: Viewing, patcher: Patcher
    ) -> None:
        self._native, self._services, self._overlay = pyxel.pyxel_binding, services, overlay
        self._view = view
        self._calls: list[_Drawn] = []
        for names, measure in _MEASURES.items():
            for name in names.split():
                patcher.wrap(pyxel, name, partial(self._on_draw, measure))
                patcher.wrap(pyxel.Image, name, self._on_image)
        patcher.wrap(pyxel, "cls", self._on_clear)
        patcher.catch_up(services.game_modules)

    def _on_draw(self, measure: _Call, draw: _Call, /, *args: Any, **kwargs: Any) -> None:
        draw(*args, **kwargs)
        caller = sys._getframe()
        while caller.f_back and is_agent_frame(caller):
            caller = caller.f_back
        if box := attempt(partial(measure, *args, **kwargs)):
            owner = read_locals(caller).get("self") if "self" in caller.f_code.co_varnames else None
            line = game_line(self._services.game_modules, caller)
            self._calls.append(_Drawn(box, self._view.camera, line, id(owner)))

    def _on_image(self, draw: _Call, /, *args: Any, **kwargs: Any) -> None:
        draw(*args, **kwargs)
        self.limits |= {_ON_IMAGES}

    def _on_clear(self, clear: _Call, /, *args: Any, **kwargs: Any) -> None:
        clear(*args, **kwargs)
        self.clear()

    def clear(self) -> None:
        self._calls.clear()

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        if self._view.has_integer_scale:
            self.limits |= {_NOT_TO_FIT}
            return []
        places = {key: place for key, entity in entities.items() if (place := attempt(_place_of, entity))}
        by_place: dict[tuple[float, float], list[Any]] = {}
        for key, place in places.items():
            by_place.setdefault(place, []).append(entities[key])
        screen, strokes = self._to_window((0, 0), (0, 0, self._native.width, self._native.height)), []
        for box, camera, line, owner in self._calls:
            to_window = partial(self._to_window, camera)
            if not (shown := overlap(to_window(box), screen)):
                continue
            x, y, width, height = box
            if (at := places.get(owner)) and 0 <= at[0] - x <= width and 0 <= at[1] - y <= height:
                strokes.append(Stroke(shown, line, entities[owner], to_window))
            else:
                there = by_place.get((x, y), []) + by_place.get((x + width // 2, y + height // 2), [])
                strokes.append(Stroke(shown, line, candidates=there))
        return strokes

    def _to_window(self, camera: tuple[float, float], box: Box) -> Box:
        (x, y, width, height), scale, (across, down) = box, self._overlay.scale, self._services.size
        left, top = (across - self._native.width * scale) / 2, (down - self._native.height * scale) / 2
        return left + (x - camera[0]) * scale, top + (y - camera[1]) * scale, width * scale, height * scale


def _place_of(entity: Any) -> tuple[float, float]:
    """Past its properties, which are the game's code."""
    x, y = (getattr_static(entity, name) for name in "xy")
    if isinstance(x, MemberDescriptorType):
        x, y = x.__get__(entity), y.__get__(entity)
    return float(x), float(y)
