import os

os.environ["KIVY_HOME"] = os.path.abspath("kivy-home")
os.environ.update(KCFG_GRAPHICS_WIDTH="640", KCFG_GRAPHICS_HEIGHT="480")
os.environ.update(KCFG_GRAPHICS_MAXFPS="30", KCFG_GRAPHICS_MULTISAMPLES="0")

import journal
from kivy.app import App
from kivy.clock import Clock
from kivy.core.window import Window
from kivy.uix.widget import Widget


class Crate(Widget):
    pass


class Game(App):
    place = None

    def build(self):
        Window.clearcolor = [*(part / 255 for part in journal.GROUND), 1]
        Window.bind(
            on_key_down=lambda _, key, *rest: self.on_key(key, True),
            on_key_up=lambda _, key, *rest: self.on_key(key, False),
            on_mouse_down=lambda *_: journal.note("press"),
            on_mouse_up=lambda *_: journal.note("release"),
            on_request_close=lambda *_: journal.note("close"),
            focus=lambda _, has_focus: has_focus or journal.note("focus lost"),
            mouse_pos=self.on_motion,
        )
        if journal.GRABS:
            Window.grab_mouse()
            Window.show_cursor = False
        level = Widget()
        level.add_widget(crates[0])
        Clock.schedule_interval(self.update, 0)
        Clock.schedule_interval(lambda _: journal.alarms.append(len(journal.steps)), 0.1)
        return level

    def on_key(self, key, is_down):
        if is_down != (key in keys):  # Kivy does not tell a repeat from a press
            journal.note(f"{'down' if is_down else 'up'} {chr(key)}")
            keys.symmetric_difference_update([key])

    def on_motion(self, window, place):
        x, y = self.place or place
        journal.moved(place[0] - x, place[1] - y)
        self.place = place

    def update(self, step):
        journal.steps.append(step)
        journal.has_focus, journal.holds_key = Window.focus, ord("a") in keys
        Window.canvas.ask_update()  # @half_drawn


keys = set()
crates = [Crate(pos=(200, 280), size=(100, 100))]
journal.show_overlays({Crate: "red"})
Game().run()
