"""Declares every source of Panda3D's."""

from typing import Any

from ...kit import Nature, Source, gate
from .clocks import declare_clocks
from .events import Events, Subject
from .frames import Frames
from .gamepads import Gamepads
from .input import Input
from .loads import Loads
from .natives import declare
from .picture import Picture
from .sound import declare_sound
from .windows import Windows


def declare_all(core: Any, picture: Picture) -> tuple[Windows, Events]:
    windows, events = Windows(core), Events(core)
    events.subjects["window"] = Subject((core.GraphicsWindow,), windows.number_of, windows.by_number)
    events.named_by(core.GraphicsWindow, "set_close_request_event")
    events.named_by_property(core.GraphicsWindow, "close_request_event")
    Input(core, windows, Gamepads(core, events))
    Frames(core, windows, picture)
    Loads(core, events)
    declare_clocks(core)
    declare_sound(core, events)
    # Without a seed it takes one from the date. Particles use the C library's numbers, whose seed is fixed.
    for name in ("random_int", "random_real", "random_real_unit", "get_seed"):
        declare(core.Randomizer, name, Source(f"Randomizer.{name}", Nature.STREAM))
    if gate.is_replay:
        from .hidden_window import use_any_pipe

        use_any_pipe(core)
    return windows, events
