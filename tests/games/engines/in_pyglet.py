import journal
import pyglet.shapes  # which imports pyglet.window halfway through
from pyglet.window import key


class Crate(pyglet.shapes.Rectangle):
    pass


window = pyglet.window.Window(*journal.SIZE)
crates = [Crate(200, 280, 100, 100)]
window.set_exclusive_mouse(journal.GRABS)
window.push_handlers(
    on_key_press=lambda symbol, _: journal.note(f"down {key.symbol_string(symbol).lower()}"),
    on_key_release=lambda symbol, _: journal.note(f"up {key.symbol_string(symbol).lower()}"),
    on_mouse_press=lambda *_: journal.note("press"),
    on_mouse_release=lambda *_: journal.note("release"),
    on_mouse_motion=lambda x, y, dx, dy: journal.moved(dx, dy),
    on_close=lambda: journal.note("close"),
    on_deactivate=lambda: journal.note("focus lost"),
)
window.push_handlers(keys := key.KeyStateHandler())
set_clear_color = getattr(window.context, "set_clear_color", None) or pyglet.gl.glClearColor  # 3.0 or 2.1


@window.event
def on_draw():
    journal.has_focus, journal.holds_key = "focus lost" not in journal.events, keys[key.A]
    set_clear_color(*(part / 255 for part in journal.GROUND), 1)
    window.clear()  # @half_drawn


journal.show_overlays({Crate: "red"})
pyglet.clock.schedule_interval(journal.steps.append, 1 / 30)
pyglet.clock.schedule_interval(lambda _: journal.alarms.append(len(journal.steps)), 0.1)
pyglet.app.run(1 / 30)
