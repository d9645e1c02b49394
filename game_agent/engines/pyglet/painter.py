"""Draws the overlay with bare OpenGL, unseen by pyglet and arcade, and puts all state back."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from ..kit import OverlayPatch, string_array

_VERTEX = """
uniform vec4 edges;
out vec2 place;
void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(mix(edges.xy, edges.zw, place), 0.0, 1.0);
}"""
_FRAGMENT = """
precision highp float;
uniform sampler2D picture;
in vec2 place;
out vec4 color;
void main() { color = texture(picture, place); if (color.a == 0.0) discard; }"""
_SWITCHES = ("BLEND", "CULL_FACE", "DEPTH_TEST", "SCISSOR_TEST", "STENCIL_TEST", "RASTERIZER_DISCARD")
_UNPACKING = {"ALIGNMENT": 4, "ROW_LENGTH": 0, "SKIP_ROWS": 0, "SKIP_PIXELS": 0}

_Area = tuple[int, int, int, int]  # left, bottom, right and top, in the framebuffer's pixels


class Painter:
    """One for each context. What it makes there goes when the context does."""

    def __init__(self, gl: Any, context: Any) -> None:
        self._gl = gl
        self._is_embedded = context.get_info().get_opengl_api().startswith("gles")
        self._program = self._link()
        self._edges = gl.glGetUniformLocation(self._program, b"edges")
        self._vertices = self._make(gl.glGenVertexArrays)
        self._textures: dict[OverlayPatch, int] = {}
        self._under = self._make(gl.glGenTextures)
        self._covered: _Area = (0, 0, 0, 0)
        self._size = (1, 1)

    def cover(
        self, patches: Sequence[OverlayPatch], window: tuple[int, int], framebuffer: tuple[int, int]
    ) -> None:
        gl, self._size = self._gl, framebuffer
        zoom, height = framebuffer[0] / window[0], framebuffer[1]
        areas = [
            [round(edge * zoom) for edge in (each.x, each.y + each.height, each.x + each.width, each.y)]
            for each in patches
        ]
        lefts, bottoms, rights, tops = zip(*areas, strict=True)
        left, bottom, right, top = self._covered = (
            min(lefts),
            height - max(bottoms),
            max(rights),
            height - min(tops),
        )
        with self._borrowed():
            self._bind(self._under)
            gl.glCopyTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGB, left, bottom, right - left, top - bottom, 0)
            for patch in self._textures.keys() - patches:
                gl.glDeleteTextures(1, gl.GLuint(self._textures.pop(patch)))
            for patch, (left, bottom, right, top) in zip(patches, areas, strict=True):
                self._bind_patch(patch)
                self._draw((left, height - top, right, height - bottom))  # its top row comes first

    def uncover(self) -> None:
        """For a game that draws on top of its last frame, where the driver keeps it."""
        with self._borrowed():
            self._bind(self._under)
            self._draw(self._covered)

    def _bind_patch(self, patch: OverlayPatch) -> None:
        gl, is_new = self._gl, patch not in self._textures
        if is_new:
            self._textures[patch] = self._make(gl.glGenTextures)
        self._bind(self._textures[patch])
        if is_new:
            size, layout = (patch.width, patch.height), (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, *size, 0, *layout, patch.rgba)

    def _bind(self, texture: int) -> None:
        gl = self._gl
        gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        for which in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, which, gl.GL_NEAREST)

    def _draw(self, area: _Area) -> None:
        gl = self._gl
        gl.glUniform4f(
            self._edges, *(2 * edge / side - 1 for edge, side in zip(area, self._size * 2, strict=True))
        )
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)

    @contextmanager
    def _borrowed(self) -> Iterator[None]:
        gl = self._gl
        with ExitStack() as restore:

            def change(setter: Any, lead: tuple[int, ...], name: str, *values: int) -> None:
                before = (gl.GLint * 4)()
                gl.glGetIntegerv(getattr(gl, f"GL_{name}"), before)
                restore.callback(setter, *lead, *before[: len(values)])
                setter(*lead, *values)

            change(gl.glUseProgram, (), "CURRENT_PROGRAM", self._program)
            change(gl.glBindVertexArray, (), "VERTEX_ARRAY_BINDING", self._vertices)
            change(gl.glBindFramebuffer, (gl.GL_DRAW_FRAMEBUFFER,), "DRAW_FRAMEBUFFER_BINDING", 0)
            change(gl.glBindFramebuffer, (gl.GL_READ_FRAMEBUFFER,), "READ_FRAMEBUFFER_BINDING", 0)
            change(gl.glBindBuffer, (gl.GL_PIXEL_UNPACK_BUFFER,), "PIXEL_UNPACK_BUFFER_BINDING", 0)
            change(gl.glActiveTexture, (), "ACTIVE_TEXTURE", gl.GL_TEXTURE0)
            change(gl.glBindTexture, (gl.GL_TEXTURE_2D,), "TEXTURE_BINDING_2D", 0)
            change(gl.glViewport, (), "VIEWPORT", 0, 0, *self._size)
            change(gl.glColorMask, (), "COLOR_WRITEMASK", 1, 1, 1, 0)
            for name, value in _UNPACKING.items():
                change(gl.glPixelStorei, (getattr(gl, f"GL_UNPACK_{name}"),), f"UNPACK_{name}", value)
            for switch in (getattr(gl, f"GL_{name}") for name in _SWITCHES):
                restore.callback(gl.glEnable if gl.glIsEnabled(switch) else gl.glDisable, switch)
                gl.glDisable(switch)
            yield

    def _make(self, generate: Any) -> int:
        name = self._gl.GLuint()
        generate(1, name)
        return int(name.value)

    def _link(self) -> int:
        gl = self._gl
        program, version = (
            gl.glCreateProgram(),
            "#version 300 es" if self._is_embedded else "#version 330 core",
        )
        for kind, source in ((gl.GL_VERTEX_SHADER, _VERTEX), (gl.GL_FRAGMENT_SHADER, _FRAGMENT)):
            shader = gl.glCreateShader(kind)
            gl.glShaderSource(shader, 1, string_array((version + source).encode(), gl.GLchar), None)
            gl.glCompileShader(shader)
            gl.glAttachShader(program, shader)
            gl.glDeleteShader(shader)
        gl.glLinkProgram(program)
        return int(program)
