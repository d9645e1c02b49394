"""A joystick whose device is a FIFO, read by pyglet's own code for Linux."""

import select
import sys

import pyglet
from pyglet.input import base
from pyglet.input.linux import evdev


class Pad(evdev.EvdevDevice):
    def __init__(self, path):
        base.Device.__init__(self, None, "pad")
        self.controls = [base.Button("a"), base.Button("b"), base.Button("c"), base.AbsoluteAxis("x", 0, 100)]
        self.control_map = {(evdev.EV_KEY, code): each for code, each in enumerate(self.controls)}
        self._filename, self._poll = path, select.poll()
        self._event_size = evdev.ctypes.sizeof(evdev.InputEvent)
        self._event_buffer = (evdev.InputEvent * 64)()
        self._syn_dropped, self._event_queue = False, []


window = pyglet.window.Window()
joystick = base.Joystick(Pad(sys.argv[1]))
joystick.open()
heard = []
joystick.push_handlers(
    on_joybutton_press=lambda _, button: heard.append(f"down {button}"),
    on_joybutton_release=lambda _, button: heard.append(f"up {button}"),
    on_joyaxis_motion=lambda _, axis, value: heard.append(f"{axis} {value}"),
)
pyglet.clock.schedule_interval(lambda _: print(heard, flush=True), 0.01)
bar = pyglet.shapes.Rectangle(100, 100, 40, 10)
sprite = pyglet.sprite.Sprite(pyglet.image.SolidColorImagePattern().create_image(40, 10), 200, 200)
bar.rotation = sprite.rotation = 90
sprite.scale_x = -2
turned = [bar, sprite]
pyglet.app.run(0.01)
