"""Finds out whether a value changes within a tick, many times quicker than by counting its events."""

from collections.abc import Callable
from threading import get_ident
from types import FrameType

from ....control.control import Control
from ....inspection.attributes import MISSING, address_of
from ....runtime.hooks import Hook
from ....world.gate import gate
from ..paths import Path
from ..snapshots import is_atom


class Skimming:
    def __init__(self, control: Control) -> None:
        self.may_have_changed: Hook[[FrameType]] = Hook()  # at an event
        self._control = control
        self._is_same: Callable[[], bool] = lambda: True
        self._only_writer = 0  # the address of a frame
        control.statement_begins.add(self.on_event)
        control.call_ends.add(self.on_event)

    def compare(self, is_same: Callable[[], bool], path: Path, anchor: object) -> None:
        self._is_same, self._only_writer = is_same, 0
        if type(anchor) is FrameType and len(path.links) == 1:
            value, code = path.walk()[-1], anchor.f_code
            if (value is MISSING or is_atom(value)) and path.links[0][1] not in code.co_cellvars:
                self._only_writer = address_of(anchor)
        if self not in self._control.observers:
            self._control.observe(self, True, is_idle=self._is_idle)

    def rest(self) -> None:
        """Until the next `compare`. To switch the tracer off and on would cost more."""
        self._is_same = lambda: True

    def on_line(self, frame: FrameType) -> None:
        """As an observer it only has the tracer report lines and exits."""

    on_exit = on_line

    def _is_idle(self, frame: FrameType, is_exit: bool = False) -> bool:
        if self._only_writer and address_of(frame) != self._only_writer:
            return True
        return self._is_same()

    def on_event(self, frame: FrameType, _: object = None) -> None:
        """The same ones count as for the odometer."""
        if (lane := gate.lanes.get(get_ident())) and not lane.is_aside and not self._is_idle(frame):
            self.may_have_changed(frame)
