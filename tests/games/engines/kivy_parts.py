import ctypes
import logging
import os
import wave
from collections import deque

os.environ["KIVY_HOME"] = os.path.abspath("kivy-home")
os.environ.update(KCFG_GRAPHICS_WIDTH="200", KCFG_GRAPHICS_HEIGHT="160")
os.environ.update(KCFG_GRAPHICS_MAXFPS="30", KCFG_GRAPHICS_MULTISAMPLES="0")

from kivy.app import App
from kivy.base import EventLoop
from kivy.clock import Clock
from kivy.core.audio import SoundLoader
from kivy.core.clipboard import Clipboard
from kivy.core.window import Window
from kivy.graphics import Color, Rectangle
from kivy.graphics.texture import Texture
from kivy.input.provider import MotionEventProvider
from kivy.input.providers import hidinput
from kivy.logger import Logger
from kivy.properties import AliasProperty, NumericProperty
from kivy.uix.relativelayout import RelativeLayout
from kivy.uix.widget import Widget

heard, sizes, asked, touches, keys = [], [], [], [], []


class Ball(Widget):
    bounces = NumericProperty(3)
    mood = AliasProperty(lambda ball: asked.append("mood") or "calm")


class TouchScreen(MotionEventProvider):
    """In place of a device. Its events come by the test's hand."""

    __module__ = "kivy.input.providers.hidinput"
    update = hidinput.HIDInputMotionEventProvider.update


def touch_later(step):
    device.queue.append(("begin", finger))


def send_keys(*names):
    """A capital is a press."""
    for name in names:
        details = (ord(name.lower()), ord(name.lower()), name.lower(), [])
        device.dispatch_queue.append(("key_down" if name.isupper() else "key_up", details))


def fail(step):
    app.proxy.explode()  # @failed


class Parts(App):
    def build(self):
        level, tray = Widget(), RelativeLayout(pos=(50, 20), size=(100, 100))
        level.add_widget(tray)
        for number in range(8):
            tray.add_widget(Ball(pos=(10 * number, 5), size=(8, 8), size_hint=(None, None)))
        self.order = [ball.x for ball in set(tray.children)]
        self.proxy = tray.children[-1].proxy_ref
        self.texture = Texture.create((2, 2))
        self.texture.blit_buffer(b"\0\0\xff\xff" * 2 + b"\xff\0\0\xff" * 2, colorfmt="rgba")
        with level.canvas:
            Color(1, 1, 1)
            self.patch = Rectangle(pos=(5, 5), size=(20, 20), texture=self.texture)
        with wave.open("beep.wav", "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes(1600))
        self.sound = SoundLoader.load("beep.wav")
        self.sound.bind(on_stop=self.on_silence)
        self.sound.play()
        Window.bind(on_resize=lambda _, *size: sizes.append(size))
        Clock.schedule_interval(self.update, 0)
        Window.bind(on_motion=self.on_motion, on_key_up=lambda _, key, *__: keys.append(chr(key)))
        Window.bind(on_key_down=lambda _, key, *__: keys.append(chr(key).upper()))
        EventLoop.add_input_provider(device)
        Logger.info("Parts: built")
        logging.getLogger("parts").warning("ready")
        return level

    def update(self, step):
        if "lucky" in heard:
            lucky.bounces = ctypes.CDLL(None).getpid()  # which no recording holds
        self.patch.pos = Clock.frames % 100, 5

    def on_motion(self, window, kind, touch):
        if touch.device == "finger":
            touches.append(kind)
            assert touches  # @touched

    def on_silence(self, sound):
        Clipboard.copy("score")
        heard.extend([Clock.frames, Clipboard.paste(), os.path.basename(Window.screenshot())])
        Window.size = 240, 180  # @silence


app, lucky = Parts(), Ball()
device, finger = TouchScreen("finger", ""), hidinput.HIDMotionEvent("finger", 1, {"x": 0.5, "y": 0.5})
device.queue, device.dispatch_queue, hidinput.Window = deque(), [], Window
app.run()
