"""A pad whose driver is a pipe, a sound, and a thread that posts. The replay's machine has none of them."""

import os
import sys
import threading
import time

import pyglet
from pyglet.app.xlib import XlibSelectDevice
from pyglet.input import base
from pyglet.input.linux import evdev
from pyglet.media.synthesis import Sine

loop = pyglet.app.platform_event_loop


class Pad(XlibSelectDevice, base.Device):
    ff_types, connected = (), True

    def __init__(self):
        super().__init__(None, "pad")
        print("the real driver", file=sys.stderr)
        self.id_product = "0x45e"
        self.controls = [
            self.control(evdev.EvdevAbsoluteAxis("x", 0, 100), evdev.EV_ABS, evdev.ABS_X),
            self.control(evdev.EvdevAbsoluteAxis("y", 0, 100), evdev.EV_ABS, evdev.ABS_Y),
            self.control(evdev.EvdevButton(None), evdev.EV_KEY, evdev.BTN_GAMEPAD),
        ]

    def control(self, control, kind, code):
        control.event_type, control.event_code = kind, code
        return control

    def get_controls(self):
        return self.controls

    def get_guid(self):
        return "pad"

    def open(self, window=None, exclusive=False):
        super().open()
        self.pipe = os.pipe()
        os.write(self.pipe[1], bytes([0, 1 + os.urandom(1)[0] % 99, 2, 1, 2, 0]))
        loop.select_devices.add(self)

    def fileno(self):
        return self.pipe[0]

    def select(self):
        place, value = os.read(self.pipe[0], 2)
        self.controls[place].value = value


class OwnBindings(base.Controller):
    def _initialize_controls(self):
        @self.device.controls[0].event
        def on_change(value):
            self.leftanalog = base.Vec2(value, 0)
            self.dispatch_event("on_stick_motion", self, "leftstick", self.leftanalog)

        on_change.__module__ = "pyglet.input.driver"


class Devices:
    """The kernel's list of devices, which has one more at the second look."""

    def __init__(self, path):
        self.pipe = os.pipe()
        os.write(self.pipe[1], b"!")

    def fileno(self):
        return self.pipe[0]

    def close(self):
        pass


def plug_in(manager):
    os.read(manager.fileno(), 1)
    manager._controllers["pad"] = OwnBindings(Pad(), {"name": "plugged in", "guid": "own"})
    manager.post_event("on_connect", manager._controllers["pad"])


evdev.open, evdev.get_devices = Devices, lambda display=None: [Pad()]
evdev.get_mapping = lambda guid: evdev._detect_controller_mapping(Pad())
evdev.EvdevControllerManager._get_device_names = staticmethod(set)
evdev.EvdevControllerManager.select = plug_in

# The game.

awaited = {"joystick", "controller", "plugged", "sound", "thread"}


def arrived(what, *details):
    print(what, *details)
    awaited.discard(what)
    if not awaited:
        pyglet.app.exit()


window = pyglet.window.Window(20, 20)
(joystick,), (controller,) = pyglet.input.get_joysticks(), pyglet.input.get_controllers()
joystick.push_handlers(on_joybutton_release=lambda it, button: arrived("joystick", it, it.x, it.buttons))
joystick.x_control.push_handlers(on_change=lambda value: print("control", value, joystick.x_control.value))
controller.push_handlers(on_button_release=lambda it, name: arrived("controller", it.type, it.leftx, name))
for each in (joystick, controller):
    each.open()
    print(each.device.is_open, each.device.get_guid())
try:
    joystick.open()
except pyglet.input.DeviceOpenException as error:
    print(error)
controller.rumble_play_weak()
manager = pyglet.input.ControllerManager()


@manager.event
def on_connect(pad):
    pad.open()
    pad.push_handlers(on_stick_motion=lambda it, _, vector: arrived("plugged", it, vector, it.leftanalog))
    print(manager.get_controllers() == [pad])


player = pyglet.media.Player()
player.queue([Sine(0.05), Sine(0.05)])
player.push_handlers(
    on_eos=lambda: print("next", player.time, player.playing),
    on_player_eos=lambda: arrived("sound", player.playing),
)
player.play()


class Mailbox(pyglet.event.EventDispatcher):
    def on_letter(self, letter):
        arrived("thread", letter)


Mailbox.register_event_type("on_letter")
threading.Thread(target=lambda: time.sleep(0.05) or Mailbox().post_event("on_letter", range(3))).start()
pyglet.clock.schedule_interval(lambda dt: print(dt, player.time, player.playing), 0.03)
pyglet.app.run()
print(pyglet.app.event_loop.sleep(0.01))
