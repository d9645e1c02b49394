"""Where a frame has drawn, for `pick` and `boxes`.

Pyxel has no sprites. A call is for an entity if a method of that entity makes it, and draws where it is.
"""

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
    calling_frame,
    game_line,
    overlap,
    read_locals,
)
from .layout import Layout
from .pictures import Pictures, differences

_Call = Callable[..., Any]
_ON_IMAGES = "`pick` and `boxes` do not follow what the game draws through the methods of a Pyxel `Image`"
_UNKNOWN_SCALE = (
    "Pyxel's shortcut on the gamepad may have changed the picture's size, "
    "so `pick` and `boxes` do not know where anything is"
)


def _rectangle(x: float, y: float, w: float, h: float, *_: object, **__: object) -> Box:
    return x, y, w, h


def _circle(x: float, y: float, r: float, col: int) -> Box:
    return x - r, y - r, 2 * r + 1, 2 * r + 1


def _corners(*numbers: float, col: int = 0, **named: float) -> Box:
    numbers += tuple(named[name] for name in sorted(named, key=lambda name: name[::-1]))  # x1, y1, x2
    x, y, width, height = box_around(list(zip(numbers[0::2], numbers[1::2], strict=False)))
    return x, y, width + 1, height + 1


def _around_ink(pixels: bytes, width: int) -> Box | None:
    """Of the bytes that are not 0."""
    rows = [pixels[start : start + width] for start in range(0, len(pixels), width)]
    inked = {y: row for y, row in enumerate(rows) if row.strip(b"\0")}
    if not inked:
        return None
    left = width - max(len(row.lstrip(b"\0")) for row in inked.values())
    right = max(len(row.rstrip(b"\0")) for row in inked.values())
    return left, min(inked), right - left, max(inked) + 1 - min(inked)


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
    "rect rectb elli ellib blt3d bltm3d": _rectangle,
    "circ circb": _circle,
    "pset line tri trib": _corners,
    "blt bltm": _copy,
}


class Viewing:
    """What a game may have set in any earlier frame, and Pyxel does not tell."""

    def __init__(self, pyxel: Any, pictures: Pictures, services: EngineServices) -> None:
        self.camera: tuple[float, float] = (0, 0)
        self.clip: Box | None = None
        self._pictures = pictures
        for name, note in (("camera", self._note_camera), ("clip", self._note_clip)):
            services.wrap(pyxel, name, partial(self._on_call, note))
            services.wrap(pyxel.Image, name, partial(self._on_method, note))
        services.wrap(pyxel, "resize", partial(self._on_call, self._note_new_screen))

    def _on_call(self, note: _Call, call: _Call, /, *args: Any, **kwargs: Any) -> None:
        call(*args, **kwargs)
        note(*args, **kwargs)

    def _on_method(self, note: _Call, call: _Call, image: Any, /, *args: Any, **kwargs: Any) -> None:
        call(image, *args, **kwargs)
        if self._pictures.is_screen(image):
            note(*args, **kwargs)

    def _note_camera(self, x: float | None = None, y: float | None = None) -> None:
        self.camera = x or 0, y or 0

    def _note_clip(self, x: Any = None, y: Any = None, w: Any = None, h: Any = None) -> None:
        self.clip = None if x is None else (x, y, w, h)

    def _note_new_screen(self, width: int, height: int) -> None:
        self.camera, self.clip = (0, 0), None


class _Drawn(NamedTuple):
    box: Box  # before the camera
    camera: tuple[float, float]
    clip: Box | None
    line: Line | None
    owner: int  # the id of its caller's `self`
    opacity_at: Callable[[float, float], float] | None


class DrawCalls(Drawing):
    def __init__(
        self,
        pyxel: Any,
        services: EngineServices,
        layout: Layout,
        pictures: Pictures,
        view: Viewing,
        patcher: Patcher,
    ) -> None:
        self._services, self._layout, self._pictures, self._view = services, layout, pictures, view
        self._calls: list[_Drawn] = []
        arounds: dict[str, _Call] = {"fill": self._on_fill, "cls": self._on_clear}
        for names, measure in (_MEASURES | {"text": self._text}).items():
            for name in names.split():
                arounds[name] = partial(self._on_draw, measure, _opaque if name == "rect" else None)
        for name, around in arounds.items():
            patcher.wrap(pyxel, name, around)
            patcher.wrap(pyxel.Image, name, self._on_image)
        patcher.catch_up(services.game_modules)

    def _on_draw(self, measure: _Call, opacity_at: Any, draw: _Call, /, *args: Any, **kwargs: Any) -> None:
        draw(*args, **kwargs)
        self._note(attempt(partial(measure, *args, **kwargs)), opacity_at)

    def _text(self, x: float, y: float, s: str, col: int, font: Any = None) -> Box | None:
        if font is None:
            rows = s.split("\n")
            return x, y, 4 * max(map(len, rows)), 6 * len(rows)
        across, down = self._view.camera  # a font of the game's does not tell its height
        return self._box_of(self._pictures.text_alone(x - across, y - down, s, font))

    def _on_fill(self, fill: _Call, /, *args: Any, **kwargs: Any) -> None:
        before = self._pictures.screen()
        fill(*args, **kwargs)
        filled = differences(before, self._pictures.screen())
        self._note(self._box_of(filled), partial(_ink_at, self._layout, filled, self._pictures.size()[0]))

    def _box_of(self, pixels: bytes) -> Box | None:
        box, (across, down) = _around_ink(pixels, self._pictures.size()[0]), self._view.camera
        return box and (box[0] + across, box[1] + down, *box[2:])

    def _note(self, box: Box | None, opacity_at: Any) -> None:
        if box:
            caller, view = calling_frame(), self._view
            owner = read_locals(caller).get("self") if "self" in caller.f_code.co_varnames else None
            line = game_line(self._services.game_modules, caller)
            self._calls.append(_Drawn(box, view.camera, view.clip, line, id(owner), opacity_at))

    def _on_image(self, draw: _Call, /, *args: Any, **kwargs: Any) -> None:
        draw(*args, **kwargs)
        self.limits |= {_ON_IMAGES}

    def _on_clear(self, clear: _Call, /, *args: Any, **kwargs: Any) -> None:
        clear(*args, **kwargs)
        self.clear()

    def clear(self) -> None:
        self._calls.clear()

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        if not self._layout.is_known:
            self.limits |= {_UNKNOWN_SCALE}
            return []
        places = {key: place for key, entity in entities.items() if (place := attempt(_place_of, entity))}
        by_place: dict[tuple[float, float], list[Any]] = {}
        for key, place in places.items():
            by_place.setdefault(place, []).append(entities[key])
        screen, strokes = (0, 0, *self._pictures.size()), []
        for box, camera, clip, line, owner, opacity_at in self._calls:
            to_window, area = partial(self._to_window, camera), overlap(clip or screen, screen)
            if not (area and (shown := overlap(to_window(box), self._layout.to_window(area)))):
                continue
            x, y, width, height = box
            if (at := places.get(owner)) and 0 <= at[0] - x <= width and 0 <= at[1] - y <= height:
                strokes.append(Stroke(shown, line, entities[owner], to_window, opacity_at))
            else:
                there = by_place.get((x, y), []) + by_place.get((x + width // 2, y + height // 2), [])
                strokes.append(Stroke(shown, line, opacity_at=opacity_at, candidates=there))
        return strokes

    def _to_window(self, camera: tuple[float, float], box: Box) -> Box:
        return self._layout.to_window((box[0] - camera[0], box[1] - camera[1], *box[2:]))


def _opaque(x: float, y: float) -> float:
    return 1


def _ink_at(layout: Layout, pixels: bytes, width: int, x: float, y: float) -> float:
    column, row = layout.to_screen(x, y)
    return bool(pixels[row * width + column])


def _place_of(entity: Any) -> tuple[float, float]:
    """Past its properties, which are the game's code."""
    x, y = (getattr_static(entity, name) for name in "xy")
    if isinstance(x, MemberDescriptorType):
        x, y = x.__get__(entity), y.__get__(entity)
    return float(x), float(y)
