"""Notes each blit, fill and `draw` call of a frame, also on surfaces that reach the window later."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from types import FrameType
from typing import Any

from ..kit import Box, Drawing, EngineServices, Patcher, Stroke, attempt, game_line, is_agent_frame, overlap
from .frames import Frames
from .named_values import named_by
from .owners import Mark, strokes_of

_Call = Callable[..., Any]
_SHAPES = ("rect", "polygon", "circle", "aacircle", "ellipse", "arc", "line", "lines", "aaline", "aalines")
_SCALERS = ("scale", "smoothscale", "scale_by", "smoothscale_by", "scale2x")
_POSITIONS = frozenset(("rect", "hitbox", "x", "pos", "position"))
_MOST_MARKS = 20_000  # in a frame
_TOO_MANY = f"only the first {_MOST_MARKS:,} drawing calls of a frame are followed"
_NOT_BLITS = "`pick` and `boxes` follow what pygame draws on surfaces, and not OpenGL or a Renderer"


class Blits(Drawing):
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames, patcher: Patcher) -> None:
        self._pygame, self._services, self._frames = pygame, services, frames
        self._marks: dict[int, list[Mark]] = defaultdict(list)  # by the id of a whole surface
        self._surfaces: list[Any] = []  # so that no other takes such an id in this frame
        patcher.wrap(pygame.Surface, "blit", self._blit)
        patcher.wrap(pygame.Surface, "fill", self._shape)
        for owner, names, around in (
            (pygame.Surface, ("blits", "fblits"), self._blits),
            (pygame.draw, _SHAPES, self._shape),
            (pygame.transform, _SCALERS, self._scale),
        ):
            for name in filter(vars(owner).__contains__, names):
                patcher.wrap(owner, name, around)
        patcher.catch_up(services.game_modules)

    def clear(self) -> None:
        self._marks.clear()
        self._surfaces.clear()

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        if not (surface := self._frames.drawn_on):
            self._services.explain(_NOT_BLITS)
            return []
        return strokes_of(self._marks[id(surface)], entities)

    def _blit(self, blit: _Call, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = blit(target, *args, **kwargs)
        if not is_agent_frame(caller := sys._getframe(2)):
            attempt(partial(self._note_blit, target, self._origin_of(caller), *args, **kwargs))
        return result

    def _blits(self, blits: _Call, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not (args and isinstance(args[0], Iterator | Sequence)) or is_agent_frame(sys._getframe(2)):
            return blits(target, *args, **kwargs)
        items: list[Any] = []
        copying = filterfalse(items.append, args[0])  # pygame reads it, once, with no frame of ours between
        result = blits(target, copying, *args[1:], **kwargs)
        origin: Any = game_line(self._services.game_modules, sys._getframe(2)), [], False
        for item in items:
            attempt(self._note_blit, target, origin, *item)
        return result

    def _shape(self, draw: _Call, /, *args: Any, **kwargs: Any) -> Any:
        area = draw(*args, **kwargs)
        if args and not is_agent_frame(caller := sys._getframe(2)):
            self._add(args[0], Mark(tuple(area), *self._origin_of(caller)))
        return area

    def _scale(self, scale: _Call, /, *args: Any, **kwargs: Any) -> Any:
        result = scale(*args, **kwargs)
        if args and args[0].get_rect() and not is_agent_frame(sys._getframe(2)):
            mark = Mark(
                tuple(result.get_rect()), game_line(self._services.game_modules, sys._getframe(2)), [], False
            )
            if self._take_from(args[0], tuple(args[0].get_rect()), mark):
                self._add(result, mark)
        return result

    def _origin_of(self, caller: FrameType) -> tuple[Any, list[int], bool]:
        """The game's line, what the calls that led here name, and whether the last deals with a position."""
        game_modules, named = self._services.game_modules, list[int]()
        if not game_modules.has_namespace(caller.f_globals):  # a library draws a sprite at its `rect`
            return game_line(game_modules, caller), named, False
        code, outer = caller.f_code, caller.f_back
        named += attempt(named_by, caller, code) or ()
        if (
            code.co_argcount > 1 and outer and game_modules.has_namespace(outer.f_globals)
        ):  # as `blit_at(x, y)`
            named += attempt(named_by, outer, outer.f_code) or ()
        return (
            (code.co_qualname, code.co_filename, caller.f_lineno),
            named,
            not _POSITIONS.isdisjoint(code.co_names),
        )

    def _note_blit(
        self,
        target: Any,
        origin: Any,
        /,
        source: Any,
        dest: Any = (0, 0),
        area: Any = None,
        *_: Any,
        **__: Any,
    ) -> None:
        part: Box = tuple(source.get_rect().clip(area) if area else source.get_rect())
        dest = getattr(dest, "rect", dest)
        x, y = dest[0] if hasattr(dest[0], "__len__") else (dest[0], dest[1])
        mark = Mark((int(x), int(y), *part[2:]), *origin)
        mark.source, mark.dest, mark.corner = source, dest, part[:2]
        if source.get_abs_parent() is not target.get_abs_parent():
            self._take_from(source, part, mark)
        self._add(target, mark)

    def _take_from(self, source: Any, part: Box, mark: Mark) -> bool:
        """What this frame has drawn on that part of the source comes along."""
        if inner := self._marks.get(id(source.get_abs_parent())):
            left, top = source.get_abs_offset()
            mark.part = part[0] + left, part[1] + top, part[2], part[3]
            mark.inner = [each for each in inner if overlap(each.box, mark.part)]
        return bool(mark.inner)

    def _add(self, target: Any, mark: Mark) -> None:
        if len(self._surfaces) >= _MOST_MARKS:
            self._services.explain(_TOO_MANY)
            return
        (left, top), (x, y, width, height), clip = target.get_abs_offset(), mark.box, target.get_clip()
        mark.box, mark.shift = (x + left, y + top, width, height), (left, top)
        mark.clip = tuple(clip.move(left, top))
        self._surfaces.append(whole := target.get_abs_parent())
        self._marks[id(whole)].append(mark)
