"""What every engine's window does from a stop until the game has it back.

If the user leaves the window in a stop, they are away: the game keeps its focus and keys until they are back.
"""

from contextlib import ExitStack
from typing import TypeVar

from ..runtime.generic import Generic
from ..world.gate import gate
from ..world.input import HeldInput
from .services import EngineServices

_Event = TypeVar("_Event")


class StoppedWindow(Generic[_Event]):
    """A subclass has `free`, `pump` and `settle`. All of it runs on `services.window_thread`."""

    def __init__(self, services: EngineServices) -> None:
        self.services = services
        self.is_stopped = self.is_away = False
        self.held: HeldInput[_Event] = HeldInput()  # until the stop ends
        self.held_while_away: HeldInput[_Event] = HeldInput()
        self.restore = ExitStack()  # as the stop ends

    def hold(self) -> None:
        if not self.is_stopped and self.is_open():
            self.keep_unread()
            self.is_stopped = True
            self.free()
            self.idle()

    def idle(self) -> None:
        if self.is_stopped and self.is_open():
            self.pump()

    def release(self) -> None:
        if not self.is_stopped:
            return
        try:
            with self.restore:
                self.idle()
        finally:
            self.is_stopped = False
        if self.is_open():
            self.settle()

    # For `settle`.

    def take_held(self) -> list[_Event]:
        """What the game may hear by now."""
        return self.held.take() + ([] if self.is_still_away() else self.held_while_away.take())

    def is_still_away(self) -> bool:
        self.is_away &= self.services.has_host
        return self.is_away

    def runs_freely(self) -> bool:
        """Only then does the game get the pointer back."""
        is_held_up = self.is_stopped or self.services.is_stepping() or gate.is_catching_up
        return not (self.is_still_away() or is_held_up)

    # The engine's part.

    def is_open(self) -> bool:
        return True

    def keep_unread(self) -> None:
        """The events from before the stop, which are all the game's."""

    def free(self) -> None:
        """Give the user the pointer. What has to be undone as the stop ends goes on `restore`."""

    def pump(self) -> None:
        """Read the desktop's events into `held` and `held_while_away`, and follow `is_away`."""

    def settle(self) -> None:
        """Tell the game what it may know by now. The engine calls this too, as the game reads its events."""

    def pointer(self) -> tuple[float, float] | None:
        """Its place from the window's top left, if it is inside."""
        return None
