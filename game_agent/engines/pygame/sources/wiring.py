"""Makes the parts, and gives each what it needs."""

from typing import Any, NamedTuple

from ...kit import EngineServices, gate
from ..frames import Frames
from .clocks import Answers, declare_clocks
from .events import Events
from .keys import Keys
from .machine import declare_display, declare_machine, order_quits
from .pads import Pads
from .sound import declare_sound
from .surfaces import Surfaces
from .windows import Windows


class Parts(NamedTuple):
    surfaces: Surfaces
    windows: Windows
    keys: Keys
    pads: Pads
    events: Events
    clocks: Answers


def declare_all(pygame: Any, services: EngineServices, frames: Frames) -> Parts:
    surfaces, keys = Surfaces(pygame, services, frames), Keys(pygame)
    windows, pads = Windows(surfaces), Pads(pygame.joystick)
    events = Events(pygame, frames, surfaces, windows, keys)
    for part in (surfaces, windows, keys, pads):
        part.declare()
    if gate.tape and gate.tape.is_test:
        from .fed_queue import FedQueue

        FedQueue(pygame, gate.tape, frames, surfaces, keys, events).install()
    else:
        events.declare()
    clocks = declare_clocks(pygame, frames)
    declare_display(pygame.display)
    declare_machine()
    order_quits(pygame, pygame.display)
    gate.patcher.after_import("pygame.mixer", declare_sound)
    gate.patcher.catch_up_in(pygame)
    return Parts(surfaces, windows, keys, pads, events, clocks)
