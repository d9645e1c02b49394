"""A texture's picture. `Texture.pixels` would make objects of Kivy's, and schedule their end on its clock."""

import sys
from typing import Any

from ..kit import Pixels, fit
from .sdl import sdl_function


def pixels_of(texture: Any, width: int, height: int) -> Pixels | None:
    """None on a thread that does not draw, and for a texture that has yet to be loaded."""
    gl = sys.modules["kivy.graphics.opengl"]
    if not (all(texture.size) and sdl_function("SDL_GL_GetCurrentContext")() and gl.glIsTexture(texture.id)):
        return None
    (u, v), (across, up) = texture.uvpos, texture.uvsize  # a region's share of its atlas, maybe flipped
    left, bottom = min(u, u + across) * texture.width / abs(across), min(v, v + up) * texture.height / abs(up)
    (before,), (frame,) = gl.glGetIntegerv(gl.GL_FRAMEBUFFER_BINDING), gl.glGenFramebuffers(1)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, frame)
    try:
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, texture.target, texture.id, 0)
        if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
            return None
        pixels = gl.glReadPixels(round(left), round(bottom), *texture.size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
    finally:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, before)
        gl.glDeleteFramebuffers(1, frame.to_bytes(4, sys.byteorder))
    width, height = fit(texture.size, width, height)
    rows = [row * texture.height // height for row in range(height)][:: 1 if up < 0 else -1]
    columns = [column * texture.width // width for column in range(width)]
    starts = (4 * (row * texture.width + column) for row in rows for column in columns)
    return width, height, b"".join(pixels[start : start + 4] for start in starts)
