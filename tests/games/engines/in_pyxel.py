import atexit
import time

import journal
import pyxel


class Crate:
    def __init__(self, *rect):
        self.rect = rect


class Game:
    def __init__(self):
        self.crates = [Crate(200, 100, 100, 100)]
        self.keys = set()
        self.pointer = None
        self.time = time.perf_counter()

    def update(self):
        for key in sorted(filter(pyxel.btnr, self.keys)):
            journal.note(f"up {chr(key)}")
        for key in pyxel.input_keys:
            journal.note(f"down {chr(key)}")
            self.keys.add(key)
        if pyxel.btnp(pyxel.MOUSE_BUTTON_LEFT):
            journal.note("press")
        if pyxel.btnr(pyxel.MOUSE_BUTTON_LEFT):
            journal.note("release")
        x, y = self.pointer or (pyxel.mouse_x, pyxel.mouse_y)
        journal.moved(pyxel.mouse_x - x, pyxel.mouse_y - y)
        self.pointer = pyxel.mouse_x, pyxel.mouse_y
        journal.holds_key = pyxel.btn(pyxel.KEY_A)
        if pyxel.frame_count % 3 == 0:
            journal.alarms.append(len(journal.steps))
        before, self.time = self.time, time.perf_counter()
        journal.steps.append(self.time - before)

    def draw(self):
        pyxel.cls(7)
        pyxel.cls(1)  # @half_drawn


pyxel.init(*journal.SIZE, display_scale=1, capture_sec=0)
pyxel.colors[1] = int.from_bytes(bytes(journal.GROUND))
journal.show_overlays({Crate: "red"})
atexit.register(journal.note, "close")
game = Game()
pyxel.run(game.update, game.draw)
