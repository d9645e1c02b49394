"""Declares each part's sources once the game has imported that part of pyglet."""

from typing import Any

from ...kit import EngineServices, declare_after_import, gate
from ..versions import gl_name
from . import screens, sound, turns
from .devices import Devices
from .doors import Call, Doors
from .events import Events
from .pictures import Pictures
from .windows import WindowSources


class Sources:
    def __init__(self, pyglet: Any, services: EngineServices, sift: Call) -> None:
        if gate.is_replay:
            from .hidden import go_headless_without_display

            go_headless_without_display(pyglet.options)
        doors = Doors()
        events = Events(doors, sift)
        self.doors, self.events = doors, events
        self.pictures = Pictures(doors, services)
        self.unseen = doors.postponed.unseen
        gate.patcher.on_undo(doors.postponed.catch_up)
        declare_after_import("pyglet.event", events.hook_dispatchers)
        declare_after_import(gl_name(), self.pictures.hook)
        declare_after_import("pyglet.clock", turns.declare_sleeps)
        declare_after_import("pyglet.app", turns.declare)
        declare_after_import("pyglet.app", events.hook_loop)
        declare_after_import("pyglet.display", screens.declare)
        declare_after_import("pyglet.window", events.hook_windows)
        declare_after_import("pyglet.window", lambda module: WindowSources(module, doors, events))
        declare_after_import("pyglet.input", lambda module: Devices(module, doors, events))
        sound.declare(doors, events)
