"""Where a pygame frame ends, and the overlay that is in the picture only while it is being shown."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType
from typing import Any

from ..kit import EngineServices, LeadWindow, OverlayPatch, Screenshot, gate, safely
from . import screenshots
from .opengl_overlay import OpenGLOverlay

_Call = Callable[..., Any]
_FRAMES_TO_THE_WRAPPER = 2  # from `_on_display`
_PIECES = "all that the game shows before it next reads events, ticks a Clock or waits counts as one tick"
_NO_CONTEXT = "this OpenGL display can have no overlay; the host's panes still show it"
_SCALED = "the overlay follows the Renderer's scale and viewport"


class Frames:
    def __init__(self, pygame: Any, services: EngineServices) -> None:
        self.native_handle = 0  # of the `Window` object that was drawn last
        self.get_events, self.pump = pygame.event.get, pygame.event.pump  # which count as no turn of the loop
        self.reaches_sdl = True  # not where a replay has its own pixels, which SDL's would replace
        self._pygame, self._services, self._plain_flip = pygame, services, pygame.display.flip
        self._lead = LeadWindow()
        self._uses_card = False  # a `Renderer`, or OpenGL in a `Window`, has drawn a frame
        self._is_resized = False  # in a replay: since the last whole frame
        self._images: dict[OverlayPatch, Any] = {}
        self._covered: list[Any] = []  # in the last frame
        self._has_turned: bool | None = None  # None until the game has read events or waited, ever
        self._site: tuple[CodeType, int] | None = None
        # After a resize, `get_surface` may free the surface that the game holds. So we never call it later.
        self._surface = pygame.display.get_surface() if pygame.display.get_init() else None
        self._shown: Any = None
        self._picture: bytes | None = None  # of the frame that is ending
        self._screenshot: Callable[[], Screenshot] | None = None  # of that frame, if no surface has it
        self._is_opengl = False  # the surface's flags also say so where SDL only uses it to show pixels
        self._opengl: OpenGLOverlay | None = None
        for owner in (pygame, pygame.display):
            services.wrap(owner, "quit", self._quit)
        services.wrap(pygame.display, "set_mode", self._set_mode)
        services.wrap(pygame.display, "get_surface", self._get_surface)
        services.wrap(pygame.display, "flip", self._flip)
        services.wrap(pygame.display, "update", self._update)
        # The calls that mark a turn of the game's loop. Each is wrapped once, here, and a debugged game
        # adds what else is to happen around it, by a name such as "event.get".
        self.around: dict[str, _Call] = {}
        for prefix, owner, names in (
            ("event", pygame.event, ("get", "poll", "wait", "pump")),
            ("time", pygame.time, ("wait", "delay")),
            ("Clock", pygame.time.Clock, ("tick", "tick_busy_loop")),
        ):
            for name in names:
                services.wrap(owner, name, partial(self._turn, f"{prefix}.{name}"))
        if hasattr(pygame, "Window"):
            services.wrap(pygame.Window, "flip", self._flip_window)
        services.after_import(
            "pygame._sdl2.video", lambda it: services.wrap(it.Renderer, "present", self._present)
        )

    def _set_mode(self, set_mode: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._surface = self._quit(set_mode, *args, **kwargs)
        self._is_opengl = bool((args[1] if len(args) > 1 else kwargs.get("flags", 0)) & self._pygame.OPENGL)
        return self._surface

    def _quit(self, call: _Call, /, *args: Any, **kwargs: Any) -> Any:
        """For each call that may close the window."""
        if self._opengl:
            self._opengl.close()
        return call(*args, **kwargs)

    def _get_surface(self, get_surface: _Call) -> Any:
        self._surface = get_surface()
        return self._surface

    @property
    def surface(self) -> Any:
        """The display's, or None."""
        return self.if_alive(self._surface)

    @property
    def drawn_on(self) -> Any:
        """The surface that a window shows, unless OpenGL draws there."""
        return None if self._is_opengl else self.surface or self.if_alive(self._shown)

    def picture(self, part: int, parts: int) -> bytes | None:
        if self._picture is not None:
            return self._picture
        surface = self.if_alive(self._shown)
        if not surface or (self._is_opengl and surface is self._surface):
            return None
        pitch, length = surface.get_pitch(), surface.get_width() * surface.get_bytesize()
        with memoryview(surface.get_buffer()) as pixels:
            starts = range(part * pitch, len(pixels), parts * pitch)
            return b"".join([pixels[start : start + length] for start in starts])

    def screenshot(self) -> Screenshot | None:
        if self._screenshot:
            return self._screenshot()
        surface = self.if_alive(self._shown)
        if not surface or (self._is_opengl and surface is self._surface):
            return None
        return screenshots.of_surface(self._pygame, surface)

    def if_alive(self, surface: Any) -> Any:
        try:
            return surface if surface and surface.get_width() else None
        except self._pygame.error:  # its window has gone
            return None

    def show_whole(self) -> None:
        """For a retry, whose own frames do not reach SDL. It ends no tick."""
        if self.surface and self._is_opengl:
            self._plain_flip()
        elif self.surface:
            _show_and_keep(self.surface, self._plain_flip)

    def lose_pixels(self) -> None:
        """For a replay, where the recorded game's window was resized."""
        self._is_resized = True
        self._services.lose_pixels()

    def saved_pixels(self, surface: Any, /, *args: object, **kwargs: object) -> bytes | None:
        """None if they may be a graphics card's, or leftover memory."""
        if self._is_opengl or self._uses_card or self._services.pixels_lost_at is not None:
            return None
        return bytes(self._pygame.image.tobytes(surface, "RGB"))

    def turn(self) -> None:
        """For a replay, which makes none of the calls that mark one."""
        self._has_turned = True

    def _turn(self, name: str, call: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._has_turned = True
        around = self.around.get(name)
        return around(call, *args, **kwargs) if around else call(*args, **kwargs)

    def _flip(self, flip: _Call, /, *args: Any, **kwargs: Any) -> None:
        self._on_display(lambda _: flip(*args, **kwargs), is_partial=False)

    def _update(self, update: _Call, /, *args: Any, **kwargs: Any) -> None:
        self._on_display(
            lambda ours: update(self._rectangles(args) + ours) if ours and args else update(*args, **kwargs),
            is_partial=bool(args),
        )

    def _rectangles(self, args: tuple[Any, ...]) -> list[Any]:
        try:
            return [self._pygame.Rect(*args)]
        except TypeError:
            return [] if args[0] is None else list(args[0])

    def _on_display(self, show: Callable[[list[Any]], object], *, is_partial: bool) -> None:
        """A frame may be shown in pieces. The next begins when the game has read events or waited."""
        caller = None if is_partial else sys._getframe(_FRAMES_TO_THE_WRAPPER).f_back
        site, self._site = self._site, caller and (caller.f_code, caller.f_lasti)
        is_new = self._has_turned is not False or (site == self._site and not is_partial)
        self._has_turned = self._has_turned and False
        if not self.reaches_sdl:
            show = _show_nothing
        if self._is_opengl and is_new and gate.is_replay and self.surface:
            self._end_opengl_replay_frame(self.surface.get_size(), partial(show, []))
            return
        if is_new:
            self._end_frame(self.surface, show)
        else:
            self._show_piece(show)
        if self._is_resized and not is_partial:  # to show it, SDL may hand the surface new memory once more
            self._is_resized = False
            self._services.lose_pixels()

    def _show_piece(self, show: Callable[[list[Any]], object]) -> None:
        self._services.clock.waiting(self._show, self.surface, show)
        if not self._is_opengl:
            self._services.shown()
        if self._services.has_host:
            self._services.explain(_PIECES)

    def _end_frame(self, surface: Any, show: Callable[[list[Any]], object]) -> None:
        """The picture is read first, since showing it after a resize replaces the surface's pixels."""
        services, self._shown = self._services, surface
        due = services.picture_due()
        picture = safely(self.picture, *due) if due else None
        services.clock.waiting(self._show, surface, show)
        self._picture = picture
        try:
            services.end_tick()
        finally:
            self._picture = None

    def _end_opengl_replay_frame(self, size: tuple[int, int], swap: Callable[[], object]) -> None:
        """Nobody sees a replay's window, so the swap can wait until the picture has been read."""
        self._end_tick_with(partial(screenshots.of_opengl, self._pygame, size))
        swap()

    def _end_tick_with(self, screenshot: Callable[[], Screenshot] | None) -> None:
        self._screenshot, self._uses_card = screenshot, True
        self._tell_of_unchecked_pictures()
        try:
            self._services.end_tick()
        finally:
            self._screenshot = None

    def _flip_window(self, flip: _Call, window: Any) -> None:
        if not self._lead.is_next(window):
            flip(window)
            return
        surface = safely(self._surface_of, window)
        if gate.is_replay and not surface and (size := self._opengl_size(window)):
            self._end_opengl_replay_frame(size, partial(flip, window))
        else:
            self._end_frame(surface, lambda _: flip(window))

    def _opengl_size(self, window: Any) -> Any:
        try:
            return window.opengl and window.size
        except self._pygame.error:
            return None

    def _surface_of(self, window: Any) -> Any:
        try:
            self.native_handle = getattr(window, "handle", 0)
            return None if window.opengl else window.get_surface()
        except self._pygame.error:  # it has been destroyed, as `flip` is about to say
            return None

    def _show(self, surface: Any, show: Callable[[list[Any]], object]) -> None:
        patches = self._services.patches(*surface.get_size()) if surface else ()
        if not patches and not self._covered:
            show([])
            return
        if self._is_opengl and surface is self._surface:
            self._show_opengl(patches, show)
            return
        under = (surface and safely(self._draw, surface, patches)) or []
        before, self._covered = self._covered, [area for _, area in under]
        try:
            show(before + self._covered)
        finally:
            if under:
                _blit_unclipped(surface, under)

    def _show_opengl(self, patches: Sequence[OverlayPatch], show: Callable[[list[Any]], object]) -> None:
        self._opengl, self._covered = self._opengl or OpenGLOverlay(self._pygame), []
        is_covered = bool(patches) and safely(
            self._opengl.cover, patches, *self._pygame.display.get_window_size()
        )
        if patches and not is_covered:
            self._services.explain(_NO_CONTEXT)
        try:
            show([])
        finally:
            if is_covered:
                safely(self._opengl.uncover)

    def _draw(self, surface: Any, patches: Sequence[OverlayPatch]) -> list[tuple[Any, Any]]:
        """Returns the pixels that it covered."""
        if surface.get_locked():
            return []
        self._images = {each: self._images.get(each) or self._image_of(each, surface) for each in patches}
        areas = [surface.get_rect().clip(each.x, each.y, each.width, each.height) for each in patches]
        under = [(surface.subsurface(area).copy(), area) for area in areas if area]
        for pixels, _ in under:
            pixels.set_colorkey(None)
            pixels.set_alpha(None)
        _blit_unclipped(surface, [(self._images[each], (each.x, each.y)) for each in patches])
        return under

    def _image_of(self, patch: OverlayPatch, like: Any = None) -> Any:
        image = self._pygame.image.frombuffer(patch.rgba, (patch.width, patch.height), "RGBX")
        if patch.has_holes:
            image.set_colorkey((0, 0, 0))  # far quicker than alpha
            return image
        return image.convert(like) if like else image

    def _present(self, present: _Call, renderer: Any) -> None:
        if not self._lead.is_next(renderer):
            present(renderer)
            return
        self._uses_card = True
        self._services.clock.waiting(safely, self._render, renderer)
        self._services.clock.waiting(present, renderer)
        window = screenshots.window_of(renderer)
        self.native_handle = getattr(window, "handle", 0)
        if window and gate.is_replay and self._pygame.display.get_driver() == "dummy":
            # The software renderer draws on the window's surface.
            self._end_tick_with(lambda: screenshots.of_surface(self._pygame, window.get_surface()))
        else:
            self._tell_of_unchecked_pictures()
            self._services.end_tick()

    def _tell_of_unchecked_pictures(self) -> None:
        if gate.is_replay and not gate.is_fed:
            self._services.explain("pictures are not compared where pygame draws with OpenGL or a Renderer")

    def _render(self, renderer: Any) -> None:
        if renderer.target is None:
            viewport = renderer.get_viewport()
            for patch in self._services.patches(*viewport.size):
                if any(viewport.topleft) or tuple(renderer.scale) != (1, 1):
                    self._services.explain(_SCALED)
                texture = sys.modules["pygame._sdl2.video"].Texture.from_surface(
                    renderer, self._image_of(patch)
                )
                texture.draw(dstrect=(patch.x, patch.y, patch.width, patch.height))


def _show_and_keep(surface: Any, flip: _Call) -> None:
    """SDL may hand the surface new memory here, with whatever was in it. A replay could not follow that."""
    size, pixels = surface.get_size(), surface.get_buffer().raw
    flip()
    if (size, len(pixels)) == (surface.get_size(), surface.get_buffer().length):
        surface.get_buffer().write(pixels)
    else:
        surface.fill(0)


def _show_nothing(rectangles: list[Any]) -> None:
    return None


def _blit_unclipped(surface: Any, pictures: list[tuple[Any, Any]]) -> None:
    clip = surface.get_clip()
    surface.set_clip(None)
    surface.blits(pictures, False)
    surface.set_clip(clip)
