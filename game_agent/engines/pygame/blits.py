"""Notes each blit, fill and `draw` call of a frame, also on surfaces that reach the window later."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import filterfalse
from operator import is_
from types import BuiltinMethodType, CodeType, FrameType
from typing import Any
from weakref import getweakrefcount, ref

from ..kit import (
    Box,
    Drawing,
    EngineServices,
    InAgent,
    Patcher,
    Stroke,
    address_of,
    all_objects,
    attempt,
    is_agent_frame,
    overlap,
)
from .arguments import Chains, arguments_of
from .frames import Frames
from .marks import Mark
from .named_values import Kept, Origin, origin_of, strongly
from .owners import Known
from .strokes import strokes_of

_Call = Callable[..., Any]
_BLITS = ("blit", "blits", "fblits")
_SHAPES = ("polygon", "circle", "aacircle", "ellipse", "arc", "line", "lines", "aaline", "aalines")
_SCALERS = ("scale", "smoothscale", "scale_by", "smoothscale_by", "scale2x")
_MOST_MARKS = 20_000  # in a frame
_MOST_SITES = 4000
_TOO_MANY = f"only the first {_MOST_MARKS:,} drawing calls of a frame are followed"
_KEPT_METHOD = "the game keeps a method, as in `blit = screen.blit`; `pick` and `boxes` miss what that draws"
_NOT_BLITS = "`pick` and `boxes` follow what pygame draws on surfaces, and not OpenGL or a Renderer"


class Blits(Drawing):
    """It asks `Surface` about a surface, since a class of the game's may have its own `get_rect`."""

    def __init__(self, pygame: Any, services: EngineServices, frames: Frames, patcher: Patcher) -> None:
        self._services, self._frames = services, frames
        self._surface, self._rect = pygame.Surface, pygame.Rect
        self._rects = {pygame.Rect, getattr(pygame, "FRect", pygame.Rect)}
        self._marks: dict[int, tuple[Kept, list[Mark]]] = {}  # by the address of a whole surface
        self._sites: dict[tuple[int, int], tuple[CodeType, Origin, list[Chains]]] = {}
        self._held: dict[int, Kept] = {}  # by address
        self._shared: dict[Any, Any] = {}  # equal tuples, since each that stays brings a collection nearer
        self._count = 0
        patcher.wrap(pygame.Surface, "blit", self._blit)
        patcher.wrap(pygame.Surface, "fill", partial(self._shape, True))
        patcher.wrap(pygame.draw, "rect", partial(self._shape, True))
        for owner, names, around in (
            (pygame.Surface, _BLITS[1:], self._blits),
            (pygame.draw, _SHAPES, partial(self._shape, False)),
            (pygame.transform, _SCALERS, self._scale),
        ):
            for name in filter(vars(owner).__contains__, names):
                patcher.wrap(owner, name, around)
        patcher.catch_up(services.game_modules)
        for method in all_objects(partial(is_, BuiltinMethodType)):
            if method.__name__ in _BLITS and issubclass(type(method.__self__), pygame.Surface):
                self.limits |= {_KEPT_METHOD}

    def clear(self) -> None:
        self._marks.clear()
        self._held.clear()
        self._shared.clear()
        self._count = 0
        self.limits -= {_TOO_MANY, _NOT_BLITS}

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        if not (surface := self._frames.drawn_on):
            self.limits |= {_NOT_BLITS}
            return []
        pictures = {mark.picture for _, marks in list(self._marks.values()) for mark in marks}
        return strokes_of(self._marks_on(surface), Known(entities.values(), pictures, self._services))

    def _blit(self, blit: _Call, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = blit(target, *args, **kwargs)
        if not is_agent_frame(caller := sys._getframe(2)):
            with InAgent():
                origin = self._origin_of(caller, len(args) + len(kwargs), places=1)
                attempt(partial(self._note_blit, target, origin, *args, **kwargs))
        return result

    def _blits(self, blits: _Call, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not args or is_agent_frame(caller := sys._getframe(2)):
            return blits(target, *args, **kwargs)
        items = given = args[0]
        if issubclass(type(given), Iterator):  # pygame reads it, once, with no frame of ours between
            items = []
            given = filterfalse(items.append, given)
        result = blits(target, given, *args[1:], **kwargs)
        with InAgent():
            attempt(self._note_blits, target, self._origin_of(caller), items)
        return result

    def _shape(self, is_square: bool, draw: _Call, /, *args: Any, **kwargs: Any) -> Any:
        area = draw(*args, **kwargs)
        if args and not is_agent_frame(caller := sys._getframe(2)):
            with InAgent():
                origin = self._origin_of(caller, len(args) - 1 + len(kwargs), places=2)
                mark = Mark(tuple(area), origin)
                mark.is_solid = is_square and not kwargs and not any(args[3:])  # a width, a radius or flags
                self._add(args[0], mark)
        return area

    def _scale(self, scale: _Call, /, *args: Any, **kwargs: Any) -> Any:
        result = scale(*args, **kwargs)
        if args and not is_agent_frame(caller := sys._getframe(2)):
            mark = Mark(self._area_of(result), self._origin_of(caller))
            if self._take_from(args[0], self._area_of(args[0]), mark):
                self._add(result, mark)
        return result

    def _origin_of(self, caller: FrameType, count: int = 0, places: int = 0) -> Origin:
        """Of the call's last `count` arguments, the first is a picture or a colour; the next say where."""
        frame: FrameType | None = caller
        while frame and not self._services.game_modules.has_namespace(frame.f_globals):
            frame = frame.f_back
        if not frame:
            return Origin(None)
        code = frame.f_code
        if not (site := self._sites.get(key := (address_of(code), frame.f_lasti))):
            if len(self._sites) > _MOST_SITES:
                self._sites.clear()
            line = code.co_qualname, code.co_filename, frame.f_lineno
            site = self._sites[key] = code, Origin(line), attempt(arguments_of, code, frame.f_lasti) or []
        _, bare, arguments = site
        if frame is not caller or not 0 < count <= len(arguments):
            return bare
        picture, *rest = arguments[-count:]
        return attempt(origin_of, frame, bare.line, picture, sum(rest[:places], ()), self._rects) or bare

    def _note_blits(self, target: Any, origin: Origin, items: Any) -> None:
        for item in items:
            self._note_blit(target, origin, *item)

    def _note_blit(
        self,
        target: Any,
        origin: Origin,
        /,
        source: Any,
        dest: Any = (0, 0),
        area: Any = None,
        special_flags: int = 0,
    ) -> None:
        part = self._area_of(source)
        if area is not None:
            part = tuple(self._rect(part).clip(area))
        if type(dest) not in self._rects:
            dest = getattr(dest, "rect", dest)
        rect = dest if type(dest) in self._rects else None
        x, y = dest[0] if rect is None and hasattr(dest[0], "__len__") else (dest[0], dest[1])
        mark = Mark((int(x), int(y), part[2], part[3]), origin)
        mark.source, mark.rect = self._kept(source), rect
        if area is not None:
            mark.corner = part[:2]
        mark.is_blended = special_flags != 0
        whole = self._surface.get_abs_parent(source)
        if address_of(whole) in self._marks and whole is not self._surface.get_abs_parent(target):
            self._take_from(source, part, mark)
        self._add(target, mark)

    def _area_of(self, surface: Any) -> Box:
        width, height = self._surface.get_size(surface)
        return 0, 0, width, height

    def _kept(self, surface: Any) -> Kept:
        """Weakly where the game could notice that it lives on, as by a `__del__` or a weak cache."""
        if kept := self._held.get(address_of(surface)):
            return kept
        whole = self._surface.get_abs_parent(surface)
        is_plain = type(surface) is type(whole) is self._surface
        if is_plain and not (getweakrefcount(surface) or getweakrefcount(whole)):
            return self._held.setdefault(address_of(surface), strongly(surface))
        return ref(surface)

    def _marks_on(self, whole: Any) -> list[Mark]:
        found = self._marks.get(address_of(whole))
        return found[1] if found and found[0]() is whole else []

    def _take_from(self, source: Any, part: Box, mark: Mark) -> bool:
        """What this frame has drawn on that part of the source comes along."""
        if inner := self._marks_on(self._surface.get_abs_parent(source)):
            left, top = self._surface.get_abs_offset(source)
            mark.part = part[0] + left, part[1] + top, part[2], part[3]
            mark.inner = [each for each in inner if overlap(each.box, mark.part)]
        return bool(mark.inner)

    def _add(self, target: Any, mark: Mark) -> None:
        if self._count >= _MOST_MARKS:
            self.limits |= {_TOO_MANY}
            return
        self._count += 1
        whole, clip = self._surface.get_abs_parent(target), self._surface.get_clip(target)
        if whole is not target:
            x, y, width, height = mark.box
            left, top = mark.shift = self._surface.get_abs_offset(target)
            mark.box, clip = (x + left, y + top, width, height), clip.move(left, top)
        mark.clip = self._shared.setdefault(clip := tuple(clip), clip)
        if marks := self._marks_on(whole):
            marks.append(mark)
        else:
            self._marks[address_of(whole)] = self._kept(whole), [mark]
