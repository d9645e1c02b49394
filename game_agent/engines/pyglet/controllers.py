"""Controllers and joysticks after a stop. What the system has queued for them is reduced to net changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..kit import EngineServices, as_game

_MOST_READS = 100  # a device that never rests must not keep the game waiting


class Controllers:
    def __init__(self, services: EngineServices) -> None:
        self._is_holding = False
        self.is_behind = False  # since a stop, in which nothing read the devices
        self._patcher = services.patcher
        self._values: dict[Any, Any] = {}  # the last of each control
        self._changes = 0
        services.after_import("pyglet.input.base", self._hook)

    def _hook(self, module: Any) -> None:
        """Every kind of device, on every system, reports by setting the `value` of a control."""
        self._button, self._relative_axis = module.Button, module.RelativeAxis
        for kind in (module.Control, module.Button, module.RelativeAxis):
            self._patcher.replace(kind, "value", self._holding_back(vars(kind)["value"]))

    def _holding_back(self, plain: Any) -> Any:
        def set_value(control: Any, value: object) -> None:
            if not self._is_holding:
                as_game(plain.fset, control, value)
                return
            self._changes += 1
            if not isinstance(control, self._relative_axis):  # motion is dropped, as the pointer's is
                self._values[control] = value

        return plain.setter(set_value)

    @contextmanager
    def holding(self) -> Iterator[None]:
        before, self._is_holding = self._is_holding, True
        try:
            yield
        finally:
            self._is_holding = before

    def catch_up(self, step: Callable[[float], Any]) -> Any:
        """In place of the event loop's first step after a stop."""
        self.is_behind = False
        with self.holding():
            for _ in range(_MOST_READS):
                before = self._changes
                result = step(0)
                if self._changes == before:
                    break
        while self._values:
            control = next(iter(self._values))
            value = self._values.pop(control)
            if not isinstance(control, self._button) or bool(value) != control.value:
                as_game(setattr, control, "value", value)
        return result
