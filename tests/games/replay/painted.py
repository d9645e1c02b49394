"""Frame N is (10 * N, 0, 200) above and green below, drawn in the way that the first argument names."""

import ctypes
import itertools
import sys

way, SIZE, GREEN = sys.argv[1], (320, 200), (0, 200, 0)
UPPER = 0, 0, SIZE[0], SIZE[1] // 2


def color_of(frame):
    return frame * 10 % 250, 0, 200  # @half_drawn


def clear_with(gl, real, frame):
    gl.glDisable(0x0C11)  # the scissor test
    gl.glClearColor(*(real(part / 255) for part in (*GREEN, 255)))
    gl.glClear(0x4000)
    gl.glEnable(0x0C11)
    gl.glScissor(0, SIZE[1] // 2, *UPPER[2:])
    gl.glClearColor(*(real(part / 255) for part in (*color_of(frame), 255)))
    gl.glClear(0x4000)


def in_pygame():
    import pygame
    from pygame._sdl2 import video

    pygame.display.init()
    if way in ("renderer", "window"):
        window = pygame.Window(size=SIZE)
    else:
        flags = {"scaled": pygame.SCALED, "opengl": pygame.OPENGL | pygame.DOUBLEBUF}.get(way, 0)
        screen = pygame.display.set_mode(SIZE, flags)
    if way == "renderer":
        renderer = video.Renderer(window)
        renderer.logical_size = 32, 20
    clock = pygame.time.Clock()
    for frame in itertools.count():
        pygame.event.get()
        if way == "opengl":
            clear_with(ctypes.CDLL("libGL.so.1"), ctypes.c_float, frame)
            pygame.display.flip()
        elif way == "renderer":
            renderer.draw_color = GREEN
            renderer.clear()
            renderer.draw_color = color_of(frame)
            renderer.fill_rect((0, 0, 32, 10))
            renderer.present()
        else:
            screen = window.get_surface() if way == "window" else screen
            screen.fill(GREEN)
            screen.fill(color_of(frame), UPPER)
            (window if way == "window" else pygame.display).flip()
        clock.tick(60)


def in_pyglet():
    import pyglet

    window = pyglet.window.Window(*SIZE)
    for frame in itertools.count():
        window.dispatch_events()
        clear_with(pyglet.gl, float, frame)
        window.flip()


def in_panda3d():
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import loadPrcFileData

    loadPrcFileData("", "win-size {} {}\naudio-library-name null\nauto-flip 1\nmodel-cache-dir".format(*SIZE))
    base = ShowBase()
    base.setBackgroundColor(*(part / 255 for part in GREEN))
    upper = base.win.makeDisplayRegion(0, 1, 0.5, 1)
    upper.setClearColorActive(True)
    for frame in itertools.count():
        upper.setClearColor((*(part / 255 for part in color_of(frame)), 1))
        base.taskMgr.step()


{"pyglet": in_pyglet, "panda3d": in_panda3d}.get(way, in_pygame)()
