import time

import journal
from panda3d.core import ClockObject, loadPrcFileData
from ursina import Entity, Ursina, color, held_keys, invoke, mouse, window

loadPrcFileData("", "audio-library-name null\nmodel-cache-dir")
app = Ursina(size=journal.SIZE, editor_ui_enabled=False)
WORDS = {"a": "down a", "a up": "up a", "b": "down b", "left mouse down": "press", "left mouse up": "release"}


class Crate(Entity):
    pass


def input(key):
    if key in WORDS or key.startswith("f"):
        journal.note(WORDS.get(key, key))


def update():
    journal.steps.append(time.dt)  # @half_drawn
    journal.holds_key, journal.has_focus = bool(held_keys["a"]), bool(app.mainWinForeground)
    journal.moved(mouse.velocity.x, mouse.velocity.y)
    if journal.GRABS and app.win.getProperties().getMouseMode() != window.M_confined:
        mouse.locked = True  # X refuses until the window is on the screen


def ring():
    journal.alarms.append(len(journal.steps))
    invoke(ring, delay=0.1)


window.color = color.rgb32(*journal.GROUND)
app.clock.setMode(ClockObject.MLimited)
app.clock.setFrameRate(30)
app.exitFunc = lambda: journal.note("close")
crates = [Crate(model="quad", position=(7.8125, 1, -30), scale=(3.125, 1))]
ring()
journal.show_overlays({Crate: "red"})
app.run(info=False)
