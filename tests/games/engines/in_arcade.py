import arcade
import journal
from pyglet.window import key


class Crate(arcade.SpriteSolidColor):
    pass


class Level(arcade.View):
    def __init__(self):
        super().__init__(background_color=journal.GROUND)
        self.scene = arcade.Scene()
        self.scene.add_sprite("crates", Crate(100, 100, 250, 330))
        self.camera = arcade.Camera2D(position=(-5000, 0), zoom=2)

    def on_update(self, delta_time):
        journal.steps.append(delta_time)

    def on_draw(self):
        self.camera.use()
        self.clear()  # @half_drawn
        self.scene.draw()

    def on_key_press(self, symbol, modifiers):
        journal.note(f"down {key.symbol_string(symbol).lower()}")

    def on_key_release(self, symbol, modifiers):
        journal.note(f"up {key.symbol_string(symbol).lower()}")

    def on_mouse_press(self, *_):
        journal.note("press")

    def on_mouse_release(self, *_):
        journal.note("release")

    def on_mouse_motion(self, x, y, dx, dy):
        journal.moved(dx, dy)

    def on_close(self):
        journal.note("close")


window = arcade.Window(*journal.SIZE, update_rate=1 / 30, draw_rate=1 / 30)
window.set_exclusive_mouse(journal.GRABS)
journal.show_overlays({Crate: "red"})
arcade.schedule(lambda _: journal.alarms.append(len(journal.steps)), 0.1)
window.run(Level())
