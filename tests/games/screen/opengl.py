"""Clears a core OpenGL window to blue, with state that would spoil an overlay in the same context."""

import ctypes

import pygame

from hitstop.game_agent import hud

pygame.display.init()
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MAJOR_VERSION, 3)
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MINOR_VERSION, 3)
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
pygame.display.set_mode((200, 100), pygame.OPENGL | pygame.DOUBLEBUF)
gl = ctypes.CDLL("libGL.so.1")
SCISSOR_TEST, COLOR = 0x0C11, 0x4000
gl.glClearColor(*map(ctypes.c_float, (0, 0, 1, 1)))
gl.glScissor(0, 0, 1, 1)
while True:
    pygame.event.get()
    hud("row", "████", color="red")
    gl.glDisable(SCISSOR_TEST)
    gl.glClear(COLOR)
    gl.glEnable(SCISSOR_TEST)
    pygame.display.flip()
    assert gl.glIsEnabled(SCISSOR_TEST) and not gl.glGetError()
    pygame.time.wait(5)
