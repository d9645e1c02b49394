"""With no host: OpenGL's state and the game's pixels, before and after a frame with an overlay."""

import pyglet
from pyglet import gl

from hitstop.game_agent import hud

NAMES = "CURRENT_PROGRAM VERTEX_ARRAY_BINDING ACTIVE_TEXTURE TEXTURE_BINDING_2D VIEWPORT BLEND BLEND_SRC_RGB"
NAMES += " BLEND_DST_ALPHA DEPTH_TEST SCISSOR_TEST COLOR_WRITEMASK UNPACK_ALIGNMENT DRAW_FRAMEBUFFER_BINDING"


def state():
    values = {name: (gl.GLint * 4)() for name in NAMES.split()}
    for name, value in values.items():
        gl.glGetIntegerv(getattr(gl, f"GL_{name}"), value)
    return {name: list(value) for name, value in values.items()}


def ink():
    pixel = (gl.GLubyte * 4)()
    gl.glReadPixels(10, 100 - 11, 1, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixel)
    return list(pixel)[:3]


window = pyglet.window.Window(200, 100)
hud("row", "H", color="red")
gl.glClearColor(0, 0, 1, 1)
window.clear()
texture = pyglet.image.Texture.create(4, 4)
pyglet.graphics.get_default_shader().use()
gl.glActiveTexture(gl.GL_TEXTURE3)
gl.glViewport(50, 50, 10, 10)
gl.glScissor(50, 50, 10, 10)
gl.glEnable(gl.GL_SCISSOR_TEST)
gl.glEnable(gl.GL_DEPTH_TEST)
gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 8)
before, shown, swap = state(), [], window.context.flip
window.context.flip = lambda: (shown.append(ink()), swap())
window.flip()
print([shown[0], ink(), state() == before])
