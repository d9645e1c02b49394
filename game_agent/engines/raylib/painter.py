"""Draws the overlay just before the swap, and afterwards puts back the pixels that it has covered.

It borrows raylib's white texture of one pixel, since one of its own would shift the ids of the game's.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from ..kit import CffiLibrary, OverlayPatch, overlap
from .opengl import BYTES, RGBA, OpenGL

_TEXTURE, _BOUND_TEXTURE = 0x0DE1, 0x8069
_IN_THE_WAY = 0x0BE2, 0x0C11, 0x0B71, 0x0B44  # blending, scissors, the depth test and culling
_WHITE = b"\xff" * 4
_Area = tuple[int, ...]  # x, y, width and height in the frame buffer, from its top left


class _Covered(NamedTuple):
    area: _Area
    rows: bytes  # with the bottom one first


class Painter:
    def __init__(self, library: CffiLibrary, gl: OpenGL) -> None:
        self._rl, self._gl = library.plain, gl
        self.games_shader: tuple[Any, ...] | None = None  # its id and locations, while one is on
        self._covered: list[_Covered] = []
        self._size = 0, 0  # of the frame buffer, when those were read

    def cover(self, patches: list[OverlayPatch]) -> None:
        rl = self._rl
        self._size = width, height = rl.GetRenderWidth(), rl.GetRenderHeight()
        across, down = width / rl.GetScreenWidth(), height / rl.GetScreenHeight()
        areas = [
            (round(it.x * across), round(it.y * down), round(it.width * across), round(it.height * down))
            for it in patches
        ]
        for shown in filter(None, (overlap(area, (0, 0, width, height)) for area in areas)):
            area = x, y, columns, rows = tuple(map(int, shown))
            self._covered.append(_Covered(area, self._gl.read(x, height - y - rows, columns, rows)))
        with self._drawing():
            for patch, area in zip(patches, areas, strict=True):
                self._draw(patch.rgba, (patch.width, patch.height), area, 1)

    def uncover(self) -> None:
        """A game may read the picture after the swap, or go on drawing over it."""
        covered, self._covered = self._covered, []
        if covered and self._size == (self._rl.GetRenderWidth(), self._rl.GetRenderHeight()):
            with self._drawing():
                for area, rows in covered:
                    self._draw(rows, area[2:], area, -1)

    def _fill_texture(self, rgba: bytes, size: tuple[int, ...]) -> None:
        self._gl.calls["BindTexture"](_TEXTURE, self._rl.rlGetTextureIdDefault())
        self._gl.calls["TexImage2D"](_TEXTURE, 0, RGBA, *size, 0, RGBA, BYTES, rgba)

    def _draw(self, rgba: bytes, size: tuple[int, ...], area: _Area, direction: int) -> None:
        self._fill_texture(rgba, size)
        texture = self._rl.rlGetTextureIdDefault(), 1, 1, 1, 0
        self._rl.DrawTexturePro(texture, (0, 0, 1, direction), area, (0, 0), 0, tuple(_WHITE))
        self._rl.rlDrawRenderBatchActive()

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        rl, gl = self._rl, self._gl
        with ExitStack() as restore:
            restore.callback(gl.calls["BindTexture"], _TEXTURE, gl.get(_BOUND_TEXTURE))
            restore.callback(self._fill_texture, _WHITE, (1, 1))
            restore.callback(rl.rlSetMatrixProjection, rl.rlGetMatrixProjection())
            restore.callback(rl.rlSetMatrixModelview, rl.rlGetMatrixModelview())
            if self.games_shader is not None:
                rl.EndShaderMode()
                restore.callback(rl.rlSetShader, *self.games_shader)
            rl.rlSetMatrixProjection(rl.MatrixOrtho(0, *self._size, 0, 0, 1))
            rl.rlSetMatrixModelview(rl.MatrixIdentity())
            gl.disable(restore, *_IN_THE_WAY)
            yield
