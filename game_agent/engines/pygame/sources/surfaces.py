"""The surfaces that windows show. The desktop has a say in their size and format, and may resize them."""

from typing import Any

from ...kit import Source, gate
from ..frames import Frames
from .drivers import note_opengl
from .tables import Call

_DISPLAY = 0  # in place of a window's address


class Surfaces:
    def __init__(self, pygame: Any, frames: Frames) -> None:
        self._pygame, self._frames = pygame, frames
        self._of_windows: dict[int, Any] = {}  # by the window's address
        self._seen: dict[int, object] = {}  # the pixels that each had at the last reading
        self._windows: dict[int, Any] = {}  # in a replay
        self._set_mode = pygame.display.set_mode
        self._flags = 0  # for the replay's own window

    def declare(self) -> None:
        display, frames = self._pygame.display, self._frames
        source = Source(
            "pygame.display.set_mode", save=self._save_mode, load=self._load_mode, spare=self._open
        )
        gate.declare(display, "set_mode", source)
        source = Source(
            "pygame.display.get_surface",
            when=lambda: frames.surface,
            save=lambda _: self.take_resizes(),
            load=self._load_surface,
            spare=lambda *_: frames.surface,
        )
        gate.declare(display, "get_surface", source)
        self._declare_toggle(display)
        source = Source("pygame.Surface.get_flags", when=lambda surface: surface is frames.surface)
        gate.declare(self._pygame.Surface, "get_flags", source)

    def take_resizes(self) -> list[Any]:
        """Since the last reading."""
        resizes = []
        for address, surface in self._changed():
            surface.fill(0)  # SDL leaves whatever was in that memory
            self._seen[address] = _pixels_of(surface)
            resizes.append([address, _shape_of(surface)])
        return resizes

    def resize(self, resizes: list[Any]) -> None:
        for address, shape in resizes:
            if address == _DISPLAY:
                self._reshape(shape)
            elif window := self._windows.get(address):
                window.size = shape[0]
                window.get_surface().fill(0)

    @property
    def has_unread_resize(self) -> bool:
        return bool(self._changed())

    def save_of_window(self, surface: Any, window: Any) -> list[Any]:
        if self._of_windows.get(id(window)) is not surface:
            self._of_windows[id(window)], self._seen[id(window)] = surface, None
        return [id(window), self.take_resizes()]

    def load_of_window(self, stored: list[Any], call: Call, window: Any) -> Any:
        self._windows[stored[0]] = window
        self.resize(stored[1])
        return call(window)

    def _changed(self) -> list[tuple[int, Any]]:
        surfaces = [(_DISPLAY, self._frames.surface), *self._of_windows.items()]
        return [
            (address, surface)
            for address, surface in surfaces
            if (pixels := _pixels_of(surface)) and pixels != self._seen.get(address, pixels)
        ]

    def _save_mode(
        self, surface: Any, /, size: object = None, flags: int = 0, *args: Any, **kwargs: Any
    ) -> Any:
        if flags & self._pygame.OPENGL:
            note_opengl()
        self._seen[_DISPLAY] = _pixels_of(surface)
        return _shape_of(surface)

    def _load_mode(
        self, shape: Any, call: Call, /, size: Any = None, flags: int = 0, *_: Any, **__: Any
    ) -> Any:
        if gate.tape and gate.tape.is_test and size and all(size):  # today's code may ask for another
            shape = [size, *shape[1:]]
        self._choose_flags(flags)
        return self._reshape(shape)

    def _open(self, last: Any, call: Call, /, size: Any = (0, 0), flags: int = 0, *_: Any, **__: Any) -> Any:
        if gate.tape and not gate.tape.is_test:
            return self._frames.surface
        self._choose_flags(flags)
        return call(size, self._flags)

    def _choose_flags(self, flags: int) -> None:
        pygame = self._pygame
        self._flags = flags & (pygame.OPENGL | pygame.DOUBLEBUF) | pygame.HIDDEN

    def _reshape(self, shape: Any) -> Any:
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

        def toggle() -> Any:
            before = (surface := self._frames.surface) and surface.get_buffer().raw
            result = plain()
            if (surface := self._frames.surface) and surface.get_buffer().raw == before:
                self._seen[_DISPLAY] = _pixels_of(surface)
            elif surface:
                self._seen[_DISPLAY] = None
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


def _shape_of(surface: Any) -> list[Any]:
    return [surface.get_size(), surface.get_bitsize(), surface.get_masks()]


def _pixels_of(surface: Any) -> object:
    try:
        return surface and (surface.get_size(), surface._pixels_address)
    except RuntimeError:  # pygame's error: the window has gone
        return None
