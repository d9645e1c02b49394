"""Prints all that its window tells it. With `by-hand` it has a loop of its own."""

import sys
import time

import pyglet
from pyglet import gl
from pyglet.window import key, mouse

screen = pyglet.display.get_display().get_default_screen()
print(screen.width, screen.height, screen.get_dpi(), screen.get_mode().width)


class Window(pyglet.window.Window):
    if "by-hand" in sys.argv:

        def dispatch_event(self, *event):
            seen.append(event[0])
            super().dispatch_event(*event)


Window.register_event_type("on_parcel")
seen = []
window = Window(200, 150, resizable=True)
box = pyglet.shapes.Rectangle(0, 0, 20, 20, (255, 0, 0))
keys, buttons = key.KeyStateHandler(), mouse.MouseStateHandler()
window.push_handlers(keys)
window.push_handlers(buttons)


def tell(name):
    return lambda *args: print(name, *args, window.size, window._mouse_x, time.time(), flush=True)


window.push_handlers(**{name: tell(name) for name in {*window.event_types} - {"on_draw", "on_refresh"}})
window.push_handlers()
window.dispatch_event("on_parcel", range(1))  # it waits in the window's queue


@window.event
def on_key_press(symbol, modifiers):
    if symbol == key.S:
        window.set_size(260, 180)
    elif symbol == key.F:
        window.set_fullscreen(not window.fullscreen)
    elif symbol == key.C:
        window.set_caption("changed")
        window.set_clipboard_text("copied")
        print(window.caption, window.get_clipboard_text(), window.get_location(), window.visible)
    elif symbol == key.P:
        window.post_event("on_parcel", range(2))
    elif symbol == key.X:
        raise ValueError("a handler has failed")


@window.event
def on_draw():
    box.x, box.y = buttons.x + 10 * keys[key.A], window.height - 30  # @draw
    box.color = (255, 255 * buttons[mouse.LEFT], len(seen) % 255)
    window.clear()
    box.draw()


def show(_):
    pixel = (gl.GLubyte * 4)()
    on_draw()
    gl.glReadPixels(int(box.x) + 5, int(box.y) + 5, 1, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixel)
    print("drawn", keys[key.A], buttons[mouse.LEFT], pixel[:3], len(seen), flush=True)


pyglet.clock.schedule_interval(show, 0.1)
if "by-hand" in sys.argv:
    while not window.has_exit:
        window.dispatch_events()
        pyglet.app.platform_event_loop.dispatch_posted_events()
        pyglet.clock.tick()
        on_draw()
        window.flip()
        time.sleep(0.03)
    window.close()
else:
    pyglet.app.run(1 / 30)
print("over", len(pyglet.app.windows))
