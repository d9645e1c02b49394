"""Pygame Zero. Its window, clock, input and sound are pygame's, so it adds its hooks and its actors."""

import sys
from typing import Any

from ..kit import Box, Engine, EngineServices, View, keys_down
from .loop import Loop


def _keys(kind: Any, keyboard: Any) -> list[str]:
    names = {key.value: key.name.lower() for key in sys.modules["pgzero.constants"].keys}
    return sorted(names.get(key, str(key)) for key in list(kind._pressed))


def _timers(kind: Any, clock: Any) -> dict[str, object]:
    """Each callback with the seconds until it is due."""
    due = [(event.callback, event.time - clock.t) for event in sorted(clock.events)]
    return {"t": clock.t, "scheduled": due, "every tick": [each() for each in clock._each_tick]}


_VIEWS = {
    "pgzero.Keyboard": View(lambda *it: {"down": _keys(*it)}, summary=lambda *it: keys_down(_keys(*it))),
    "pgzero.Clock": View(_timers),
}


class PygameZero(Engine):
    module = "pgzero.actor"
    views = _VIEWS

    def recognises(self, module: Any) -> bool:
        return "Actor" in vars(module)

    def install(self, module: Any, services: EngineServices) -> None:
        self.entity_types = (module.Actor,)
        services.rename_main("pgzero.builtins")
        services.after_import("pgzero.runner", lambda runner: Loop(runner.PGZeroGame, services))

    def can_fork(self) -> bool:
        return True

    def box(self, entity: Any) -> Box:
        rect = object.__getattribute__(entity, "_rect")
        return rect.x, rect.y, rect.w, rect.h

    def position(self, entity: Any) -> tuple[float, float]:
        """Its `pos`, which is where its anchor is."""
        (x, y, _, _), (across, down) = self.box(entity), object.__getattribute__(entity, "_anchor")
        return x + across, y + down

    def label(self, entity: Any) -> str:
        return str(object.__getattribute__(entity, "_image_name"))
