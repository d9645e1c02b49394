"""Draws the overlay just before the swap, and afterwards puts back the pixels that it has covered."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..kit import CffiLibrary, OverlayPatch
from .opengl import BYTES, RGBA, OpenGL

_TEXTURE, _BOUND_TEXTURE, _RGB, _NEAREST, _FILTERS = 0x0DE1, 0x8069, 0x1907, 0x2600, (0x2800, 0x2801)
_IN_THE_WAY = 0x0BE2, 0x0C11, 0x0B71, 0x0B44  # blending, scissors, the depth test and culling
_Area = tuple[int, int, int, int]


class Painter:
    def __init__(self, library: CffiLibrary, gl: OpenGL) -> None:
        self._rl, self._gl = library.plain, gl
        self._patch, self._below = gl.new_texture(), gl.new_texture()
        self._covered: tuple[_Area, tuple[int, int]] | None = None  # in the frame buffer, and its size then

    def cover(self, patches: list[OverlayPatch]) -> None:
        rl, calls = self._rl, self._gl.calls
        size = width, height = rl.GetRenderWidth(), rl.GetRenderHeight()
        across, down = width / rl.GetScreenWidth(), height / rl.GetScreenHeight()
        areas = [
            (round(it.x * across), round(it.y * down), round(it.width * across), round(it.height * down))
            for it in patches
        ]
        left, top = (max(min(area[axis] for area in areas), 0) for axis in (0, 1))
        right, bottom = (min(max(it[axis] + it[axis + 2] for it in areas), size[axis]) for axis in (0, 1))
        if right <= left or bottom <= top:
            return
        with self._drawing(size):
            self._bind(self._below)
            calls["CopyTexImage2D"](_TEXTURE, 0, _RGB, left, height - bottom, right - left, bottom - top, 0)
            self._covered = (left, top, right - left, bottom - top), size
            for patch, area in zip(patches, areas, strict=True):
                self._bind(self._patch)
                calls["TexImage2D"](_TEXTURE, 0, RGBA, patch.width, patch.height, 0, RGBA, BYTES, patch.rgba)
                self._draw(self._patch, area, 1)

    def uncover(self) -> None:
        """A game may read the picture after the swap, or go on drawing over it."""
        covered, self._covered = self._covered, None
        if covered and covered[1] == (self._rl.GetRenderWidth(), self._rl.GetRenderHeight()):
            with self._drawing(covered[1]):
                self._draw(self._below, covered[0], -1)

    def _bind(self, texture: int) -> None:
        self._gl.calls["BindTexture"](_TEXTURE, texture)
        for name in _FILTERS:
            self._gl.calls["TexParameteri"](_TEXTURE, name, _NEAREST)

    def _draw(self, texture: int, area: _Area, direction: int) -> None:
        self._rl.DrawTexturePro((texture, 1, 1, 1, 0), (0, 0, 1, direction), area, (0, 0), 0, [255] * 4)
        self._rl.rlDrawRenderBatchActive()

    @contextmanager
    def _drawing(self, size: tuple[int, int]) -> Iterator[None]:
        rl, gl = self._rl, self._gl
        with ExitStack() as restore:
            restore.callback(gl.calls["BindTexture"], _TEXTURE, gl.get(_BOUND_TEXTURE))
            restore.callback(rl.rlSetMatrixProjection, rl.rlGetMatrixProjection())
            restore.callback(rl.rlSetMatrixModelview, rl.rlGetMatrixModelview())
            rl.rlSetMatrixProjection(rl.MatrixOrtho(0, size[0], size[1], 0, 0, 1))
            rl.rlSetMatrixModelview(rl.MatrixIdentity())
            gl.disable(restore, *_IN_THE_WAY)
            yield
