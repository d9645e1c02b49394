"""Makes the parts, and gives each what it needs."""

from typing import Any

from ...kit import EngineServices, gate
from ..frames import Frames
from .clocks import declare_clocks
from .events import Events
from .keys import Keys
from .machine import declare_display, declare_machine, order_quits
from .pads import Pads
from .sound import declare_sound
from .surfaces import Surfaces
from .windows import Windows


def declare_all(pygame: Any, services: EngineServices, frames: Frames) -> Surfaces:
    surfaces, keys = Surfaces(pygame, services, frames), Keys(pygame)
    windows = Windows(surfaces)
    events = Events(pygame, frames, surfaces, windows, keys)
    for part in (surfaces, windows, keys, Pads(pygame.joystick)):
        part.declare()
    if gate.tape and gate.tape.is_test:
        from .fed_queue import FedQueue

        FedQueue(pygame, gate.tape, frames, surfaces, keys, events).install()
    else:
        events.declare()
    declare_clocks(pygame, frames)
    declare_display(pygame.display)
    declare_machine()
    order_quits(pygame, pygame.display)
    gate.patcher.after_import("pygame.mixer", declare_sound)
    gate.patcher.catch_up_in(pygame)
    return surfaces
