"""On X11, a move of this window makes the calls that pyglet's code for Windows and macOS makes in a drag."""

import os
from functools import partial

import pyglet
from pyglet import app
from pyglet.window.xlib import xlib

AS_PYGLET = {"__name__": "pyglet.window.elsewhere", "app": app, "os": os}
exec(
    """
def on_move(window, event):
    window.set_exclusive_mouse(window._mouse_exclusive)  # Windows does, as the focus comes
    app.event_loop.enter_blocking()
    app.event_loop.idle()
    if hasattr(app.event_loop, "_dispatch_platform_draw"):
        window._display_link_tick(None)
    os.write(2, b"dragged\\n")

def display_link_tick(window, link):
    app.event_loop._dispatch_platform_draw(window, 0.01)
""",
    AS_PYGLET,
)


class Window(pyglet.window.Window):
    _display_link_tick = AS_PYGLET["display_link_tick"]

    def set_exclusive_mouse(self, exclusive=True):  # as arcade's
        super().set_exclusive_mouse(exclusive)

    def on_refresh(self, dt):
        turns.append("drawn")


turns = []
window = Window(200, 160)
window.set_exclusive_mouse()
window._event_handlers[xlib.ConfigureNotify] = partial(AS_PYGLET["on_move"], window)
pyglet.clock.schedule(lambda dt: turns.append(dt))
pyglet.clock.schedule_interval(lambda dt: None, 60)  # so that a turn reads the clock for its sleep
while True:
    window.dispatch_events()
    window.flip()
    pyglet.clock.Clock.sleep(30_000)
