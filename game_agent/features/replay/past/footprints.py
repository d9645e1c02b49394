"""Keeps the last statements that a replay has counted, so that most steps back need no errand."""

from collections.abc import Sequence
from types import FrameType

from .....protocol.messages.past import Behind, Spot
from ....control.odometer import Odometer
from ....runtime.classes import address_of
from ....world.ticks import ticks

_Print = tuple[int, int, int]  # a statement's tick, event and depth
_LastTwo = tuple[_Print | None, _Print | None]  # the last comes first. It may be the place itself.
_NONE: _LastTwo = None, None


class Footprints:
    """It has to hear of an event before anything that may stop there."""

    def __init__(self, odometer: Odometer) -> None:
        self._odometer = odometer
        self._of_thread: dict[int, _LastTwo] = {}
        self._of_frame: dict[int, _LastTwo] = {}  # by address, since it began or was resumed
        odometer.statement.add(self._on_statement)
        odometer.exit.add(lambda frame, *_: self._of_frame.pop(address_of(frame), None))
        odometer.stopped.add(self._of_thread.clear)
        odometer.stopped.add(self._of_frame.clear)

    def behind(self, place: Spot, frames: Sequence[FrameType]) -> Behind:
        """The replay is at that place, among those frames of the game's, from the outermost in."""
        of_frames = (_last_before(place, self._of_frame.get(address_of(it), _NONE)) for it in frames)
        return Behind(
            _last_before(place, self._of_thread.get(place.thread, _NONE)),
            [spot for depth, spot in enumerate(of_frames, 1) if spot and spot.depth == depth],
        )

    def _on_statement(self, frame: FrameType, thread: int, event: int) -> None:
        new, address = (ticks.count, event, self._odometer.call_of(frame).depth), address_of(frame)
        self._of_thread[thread] = new, self._of_thread.get(thread, _NONE)[0]
        self._of_frame[address] = new, self._of_frame.get(address, _NONE)[0]


def _last_before(place: Spot, prints: _LastTwo) -> Spot | None:
    for tick, event, depth in filter(None, prints):
        if (tick, event) < (place.tick, place.event):
            return Spot(tick, place.thread, event, depth, is_at_statement=True)
    return None
