"""The surfaces that windows show. The desktop has a say in their size and format, and may resize them.

SDL leaves a resized surface with whatever was in that memory. That may be anything of the process's, so it is
not recorded, and a replay's is black.
"""

from typing import Any

from ...kit import EngineServices, Source, gate
from ..frames import Frames
from .drivers import note_opengl
from .tables import Call

_DISPLAY = 0  # in place of a window's address
_Shape = list[Any]  # size, bits in a pixel, and masks
_RESIZE = "resize of the window"


class Surfaces:
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames) -> None:
        self._pygame, self._services, self._frames = pygame, services, frames
        self._of_windows: dict[int, Any] = {}  # by the window's address
        self._sizes: dict[int, object] = {}  # as last recorded
        self._resized_in_stop: dict[int, _Shape] = {}  # since the last reading
        self._windows: dict[int, Any] = {}  # in a replay
        self._set_mode = pygame.display.set_mode
        self._flags = 0  # for the replay's own window

    def declare(self) -> None:
        display, frames = self._pygame.display, self._frames
        mode = Source("pygame.display.set_mode", save=self._save_mode, load=self._load_mode, spare=self._open)
        gate.declare(display, "set_mode", mode)
        source = Source(
            "pygame.display.get_surface",
            when=lambda: frames.surface,
            save=lambda _: self.take_resizes(),
            load=self._load_surface,
            spare=lambda *_: frames.surface,
            look=lambda *_: frames.surface,
        )
        gate.declare(display, "get_surface", source)
        source = Source("pygame.Surface.get_flags", when=lambda surface: surface is frames.surface)
        gate.declare(self._pygame.Surface, "get_flags", source)
        self._declare_toggle(display)
        self._services.changes_in_stop[_RESIZE] = self.resize

    def record_resizes_in_stop(self) -> None:
        """The game goes on with the new size before it reads anything, so a replay needs the very place."""
        if resizes := self._new_shapes():
            self._resized_in_stop.update(resizes)
            self._services.changed_in_stop(_RESIZE, resizes)

    def take_resizes(self) -> list[Any]:
        """Since the last reading. Those of a stop are marked, and are for a test, which has no stops."""
        if not (self._resized_in_stop or self._of_windows):
            if not (surface := self._frames.surface) or surface.get_size() == self._sizes.get(_DISPLAY):
                return []
        in_stop, self._resized_in_stop = self._resized_in_stop, {}
        return [[address, shape, True] for address, shape in in_stop.items()] + self._new_shapes()

    def _new_shapes(self) -> list[Any]:
        resizes: list[Any] = [[address, _shape_of(surface)] for address, surface in self._resized()]
        for address, shape in resizes:
            self._sizes[address] = shape[0]
        return resizes

    def resize(self, resizes: list[Any]) -> None:
        for address, shape, *was_in_stop in resizes:
            if was_in_stop and not (gate.tape and gate.tape.is_test):
                continue
            self._frames.lose_pixels()
            if address == _DISPLAY and self._frames.surface:
                self._reshape(shape)
            elif (window := self._windows.get(address)) and window.get_surface().get_size() != shape[0]:
                window.size = shape[0]
                window.get_surface().fill(0)

    def save_of_window(self, surface: Any, window: Any) -> list[Any]:
        if surface is not self._frames.surface and surface is not self._of_windows.get(id(window)):
            self._of_windows[id(window)], self._sizes[id(window)] = surface, None
        return [id(window), self.take_resizes()]

    def load_of_window(self, stored: list[Any], call: Call, window: Any) -> Any:
        self._windows[stored[0]] = window
        self.resize(stored[1])
        return call(window)

    def _resized(self) -> list[tuple[int, Any]]:
        resized = []
        if (surface := self._frames.surface) and surface.get_size() != self._sizes.get(_DISPLAY):
            resized.append((_DISPLAY, surface))
        for address, surface in list(self._of_windows.items()):
            if self._frames.if_alive(surface) and surface.get_size() != self._sizes.get(address):
                resized.append((address, surface))
        return resized

    def _save_mode(self, surface: Any, /, size: object = None, flags: int = 0, *_: Any, **__: Any) -> _Shape:
        if flags & self._pygame.OPENGL:
            note_opengl()
        self._sizes[_DISPLAY] = surface.get_size()
        self._resized_in_stop.pop(_DISPLAY, None)
        return _shape_of(surface)

    def _load_mode(
        self, shape: _Shape, call: Call, /, size: Any = None, flags: int = 0, *_: Any, **__: Any
    ) -> Any:
        if gate.tape and gate.tape.is_test and size is not None and all(size):  # today's may be another
            shape = [size, *shape[1:]]
        self._choose_flags(flags)
        return self._reshape(shape)

    def _open(self, last: Any, call: Call, /, size: Any = (0, 0), flags: int = 0, *_: Any, **__: Any) -> Any:
        if not gate.is_in_door:  # the user's expression
            return self._frames.surface
        self._choose_flags(flags)
        return call(size, self._flags)

    def _choose_flags(self, flags: int) -> None:
        pygame = self._pygame
        self._flags = flags & (pygame.OPENGL | pygame.DOUBLEBUF) | pygame.HIDDEN

    def _reshape(self, shape: _Shape) -> Any:
        size, depth, masks = shape
        surface = self._set_mode(size, self._flags)
        self._frames.reaches_sdl = _shape_of(surface)[1:] == [depth, masks]
        if not self._frames.reaches_sdl:
            surface.__init__(size, 0, depth, masks)  # new surfaces take their format from this very object
        return surface

    def _load_surface(self, resizes: list[Any], call: Call) -> Any:
        self.resize(resizes)
        return self._frames.surface

    def _declare_toggle(self, display: Any) -> None:
        """Whether the picture outlasts the call depends on the driver."""
        plain = display.toggle_fullscreen

        def pixels() -> object:
            return (surface := self._frames.surface) and self._pygame.image.tobytes(surface, "RGB")

        def toggle(*args: Any, **kwargs: Any) -> Any:
            before, result = pixels(), plain(*args, **kwargs)
            if pixels() != before:
                self._sizes[_DISPLAY] = None  # a replay takes it for a resize
            return result

        def load(stored: list[Any], call: Call) -> Any:
            self.resize(stored[1])
            return stored[0]

        source = Source(
            "pygame.display.toggle_fullscreen",
            save=lambda result: [result, self.take_resizes()],
            load=load,
            spare=lambda *_: 1,
        )
        gate.patcher.stand_in(display, "toggle_fullscreen", gate.through(source, toggle))


def _shape_of(surface: Any) -> _Shape:
    return [surface.get_size(), surface.get_bitsize(), surface.get_masks()]
