"""What a pygame window shows, in each of the ways to draw in one."""

import gc
import sys
from typing import Any

from ..kit import Canvas, DesktopCanvas, Screenshot, opengl_screenshot

FINDER = "SDL_GL_GetProcAddress"
_BGR_MASKS = (0xFF0000, 0xFF00, 0xFF)


def of_surface(pygame: Any, surface: Any) -> Screenshot:
    width, height = surface.get_size()
    is_plain = surface.get_pitch() == 4 * width and surface.get_masks()[:3] == _BGR_MASKS
    if is_plain and surface.get_bytesize() == 4:
        return Screenshot(width, height, surface.get_buffer().raw, is_bgr=True)
    return Screenshot(width, height, pygame.image.tobytes(surface, "RGBX"))


def of_opengl(pygame: Any, size: tuple[int, int]) -> Screenshot:
    return opengl_screenshot(sdl_library(pygame), FINDER, *size)


def sdl_library(pygame: Any) -> str:
    return "SDL2.dll" if sys.platform == "win32" else str(pygame.display.__file__)


def window_of(renderer: Any) -> Any:
    """It has no attribute for that."""
    kind = sys.modules["pygame._sdl2.video"].Window
    return next((each for each in gc.get_referents(renderer) if isinstance(each, kind)), None)


def canvas_of(pygame: Any, handle: int) -> Canvas | None:
    driver = pygame.display.get_driver() if pygame.display.get_init() else "dummy"
    if driver in ("dummy", "offscreen"):
        return Canvas()
    return DesktopCanvas(handle, is_x11=driver == "x11") if handle and driver in ("x11", "windows") else None
