"""An engine from outside. It draws 4 by 2 pixels, in a window of 80 by 60 that is the file `screen`."""

import itertools
import os
import sys
import types
from pathlib import Path

from hitstop.game_agent import Engine, add_engine
from hitstop.game_agent import engine_kit as kit

toy = sys.modules["toy"] = types.ModuleType("toy")
toy.present = lambda: None


class Window(kit.Canvas):
    def size(self):
        return 80, 60

    def read(self):
        return kit.Screenshot(80, 60, bytes((1, 2, 3, 4)) * 80 * 60, is_bgr=True)

    def write(self, picture):
        Path("written").write_bytes(picture.rgba())
        os.replace("written", "screen")


class Toy(Engine):
    module = "toy"

    def install(self, module, services):
        def present(original):
            services.patches(4, 2)
            services.end_tick()

        services.wrap(module, "present", present)

    def screenshot(self):
        return kit.Screenshot(4, 2, bytes((0, 0, 0, 0)) * 4 + bytes((frame, 9, 9, 0)) * 4, is_bottom_up=True)

    def canvas(self):
        return Window() if sys.argv[1] == "canvas" else None


add_engine(Toy())
for frame in itertools.count():
    toy.present()
    if frame == 8:
        break
