"""The three ways to show a frame: `Context.present`, `Renderer.present` and libtcodpy's `console_flush`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import CffiLibrary, EngineServices, LeadWindow, OverlayPatch, Screenshot, address_in, gate, safely

Call = Callable[..., Any]
_NO_OVERLAY = "libtcodpy's `console_flush` leaves no room for the overlay; `Context.present` does"
_NOT_COMPARED = "a replay compares the console of `Context.present`, but not what a `Renderer` shows"


class Frames:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        self._c, self._ffi, self._services = library.plain, library.ffi, services
        self._state = library.lib.TCOD_ctx
        self.is_shown = not gate.is_replay  # or a frame is drawn only when its picture is wanted
        self._ending: tuple[Any, Any, Callable[[], object]] | None = None  # renderer, console and drawing
        self._layout: object = None
        self._lead = LeadWindow()
        self._tokens: dict[int, object] = {}  # one for each renderer, by its address
        library.wrap(services.patcher, "TCOD_context_present", self._present)
        library.wrap(services.patcher, "TCOD_console_flush_ex", self._flush)
        library.wrap(services.patcher, "SDL_RenderPresent", self._present_renderer)

    def _present(self, present: Call, context: Any, console: Any, viewport: Any) -> int:
        renderer = (
            self._c.TCOD_context_get_sdl_renderer(context) if context and console and viewport else None
        )
        if not renderer or not self._leads(renderer):
            return int(present(context, console, viewport))
        draw, result = partial(self._draw, renderer, context, console, viewport), 0
        patches = self._patches(renderer)
        if not self.is_shown:
            result = self._keep_layout(renderer, console, viewport, draw)
        elif not patches:
            result = self._services.clock.waiting(present, context, console, viewport)
        elif (result := draw()) >= 0:
            safely(self._paint, renderer, patches)
            self._services.clock.waiting(self._c.SDL_RenderPresent, renderer)
        if result >= 0:
            self._end_tick(renderer, console, draw)
        return result

    def _flush(self, flush: Call, console: Any, viewport: Any) -> int:
        context, shown = self._state.engine, console or self._state.root
        if not (context and shown and viewport and (renderer := self._c.TCOD_sys_get_sdl_renderer())):
            return int(flush(console, viewport))
        if self._patches(renderer):
            self._services.explain(_NO_OVERLAY)
        draw = partial(self._draw, renderer, context, shown, viewport)
        if self.is_shown:
            result: int = self._services.clock.waiting(flush, console, viewport)
        else:
            result = self._keep_layout(renderer, shown, viewport, draw)
        if result >= 0:
            self._end_tick(renderer, shown, draw)
        return result

    def _present_renderer(self, present: Call, renderer: Any) -> bool:
        if not renderer or not self._leads(renderer):
            return bool(present(renderer))
        patches = self._patches(renderer)
        if self.is_shown:
            safely(self._paint, renderer, patches)
        result = self._services.clock.waiting(
            present if self.is_shown else self._c.SDL_FlushRenderer, renderer
        )
        if gate.is_replay:
            self._services.explain(_NOT_COMPARED)
        self._end_tick(renderer, None, lambda: None)
        return bool(result)

    def _leads(self, renderer: Any) -> bool:
        return self._lead.is_next(self._tokens.setdefault(address_in(renderer), object()))

    def _draw(self, renderer: Any, context: Any, console: Any, viewport: Any) -> int:
        """All that libtcod's `present` does before it has SDL show the frame."""
        color = viewport.clear_color
        self._c.SDL_SetRenderTarget(renderer, self._ffi.NULL)
        self._c.SDL_SetRenderDrawColor(renderer, color.r, color.g, color.b, color.a)
        self._c.SDL_RenderClear(renderer)
        return int(context.c_accumulate_(context, console, viewport))

    def _keep_layout(self, renderer: Any, console: Any, viewport: Any, draw: Callable[[], int]) -> int:
        """libtcod finds the tile under a pixel by where it last drew."""
        layout = (
            address_in(renderer),
            self._size(renderer),
            console.w,
            console.h,
            self._ffi.buffer(viewport)[:],
        )
        before, self._layout = self._layout, layout
        return 0 if layout == before else draw()

    def _end_tick(self, renderer: Any, console: Any, draw: Callable[[], object]) -> None:
        self._ending = renderer, console, draw
        try:
            self._services.end_tick()
        finally:
            self._ending = None

    # The overlay.

    def _size(self, renderer: Any) -> tuple[int, int]:
        c, size = self._c, self._ffi.new("int[2]")
        c.SDL_GetRenderLogicalPresentation(renderer, size, size + 1, self._ffi.NULL)
        if not size[0]:
            c.SDL_GetRenderOutputSize(renderer, size, size + 1)
        return size[0], size[1]

    def _patches(self, renderer: Any) -> list[OverlayPatch]:
        return self._services.patches(*self._size(renderer))

    def _paint(self, renderer: Any, patches: list[OverlayPatch]) -> None:
        c, ffi = self._c, self._ffi
        for patch in patches:
            size = patch.width, patch.height
            texture = c.SDL_CreateTexture(
                renderer, c.SDL_PIXELFORMAT_RGBA32, c.SDL_TEXTUREACCESS_STATIC, *size
            )
            if texture:
                c.SDL_UpdateTexture(texture, ffi.NULL, ffi.from_buffer(patch.rgba), 4 * patch.width)
                c.SDL_RenderTexture(
                    renderer, texture, ffi.NULL, ffi.new("SDL_FRect *", (patch.x, patch.y, *size))
                )
                c.SDL_DestroyTexture(texture)

    # While a tick ends.

    def tiles(self, part: int, parts: int) -> bytes | None:
        """They stand for the pixels, which a replay draws with another renderer."""
        if not self._ending or not (console := self._ending[1]):
            return None
        first, end = (console.w * (console.h * each // parts) for each in (part, part + 1))
        return bytes(self._ffi.buffer(console.tiles[first:end]))

    def show(self) -> None:
        if self._ending:
            self._ending[2]()
            self._c.SDL_RenderPresent(self._ending[0])

    def screenshot(self) -> Screenshot | None:
        if not self._ending:
            return None
        c, (renderer, _, draw) = self._c, self._ending
        draw()
        read = self._ffi.gc(c.SDL_RenderReadPixels(renderer, self._ffi.NULL), c.SDL_DestroySurface)
        rgba = read and self._ffi.gc(
            c.SDL_ConvertSurface(read, c.SDL_PIXELFORMAT_RGBA32), c.SDL_DestroySurface
        )
        return (
            Screenshot(rgba.w, rgba.h, self._ffi.buffer(rgba.pixels, 4 * rgba.w * rgba.h)[:])
            if rgba
            else None
        )
