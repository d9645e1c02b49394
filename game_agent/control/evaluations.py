"""Where the user's expressions run: in which frame, with which extra names, and how they are cancelled."""

from types import FrameType
from typing import Any

from ..inspection.cancellable import Cancellable
from ..inspection.handles import Handles
from .control import Control


class Evaluations(Cancellable):
    """A request names its stop by number. Number 0 is a game that is not stopped."""

    def __init__(self, control: Control) -> None:
        super().__init__()
        self.names: dict[str, object] = {}  # that features add to every expression
        self._control = control

    def handles_of(self, number: int) -> Handles | None:
        stop = self._control.stop
        return stop.handles if stop and number else None

    def scratch_of(self, number: int) -> dict[str, Any]:
        stop = self._control.stop
        return stop.scratch if stop and number else {}

    def frame_of(self, number: int, handle: int) -> FrameType | None:
        handles = self.handles_of(number)
        return handles.frame(handle).frame if handles and handle else None
