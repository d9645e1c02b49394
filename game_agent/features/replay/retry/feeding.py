"""Puts the older recording's input in the place of a retry's real calls."""

from collections.abc import Callable
from functools import partial
from threading import get_ident
from typing import Any, NoReturn

from .....recording.reader import Recording
from ....world.gate import gate
from ....world.retry import Retry
from ....world.source import NOTHING, Call, Nature, Source
from ....world.sources.kinds import nothing
from ....world.tape import Lane
from ..feeding.feeder import Feeder
from ..feeding.supply import Item
from .disk import RetryDisk


class _Arrived(BaseException):
    """Ends a thread's wait for a tick that will now be live."""


class RetryFeeder(Feeder):
    def _wait_for_tick(self, tick: float, *, is_for_input: bool) -> None:
        super()._wait_for_tick(tick, is_for_input=is_for_input)
        if self.clock.is_closed:
            raise _Arrived

    def _call_back(self, item: Item, lane: Lane, door: str) -> None:
        assert gate.retry
        if own := gate.retry.callbacks.get(item.name):
            with self._calling_back(lane, door):
                own(item.data)
        elif callback := gate.callbacks.get(item.name):
            with self._calling_back(lane, door):
                gate.call_back(item.name, item.data, callback, item.data)


class Feeding(Retry):
    feeder: RetryFeeder
    disk: RetryDisk

    def __init__(self, recording: Recording, on_failure: Callable[[str], NoReturn]) -> None:
        super().__init__(
            RetryFeeder(recording, on_failure, lambda why: on_failure(why or "its input is over"))
        )

    def recorded(self, name: str) -> Any:
        plain = Source(name, Nature.STREAM, spare=nothing)
        return self.feeder.feed(gate.lanes[get_ident()], plain, nothing, (), {})

    def await_turn(self, lane: Lane, source: Source, args: Any, kwargs: Any) -> None:
        if self.is_catching_up:
            self.feeder.order.before(lane, source, args, kwargs)

    def end_turn(self, lane: Lane, source: Source) -> None:
        if self.is_catching_up:
            self.feeder.order.after(lane, source.name)

    def instead(self, lane: Lane, source: Source, key: object, call: Call) -> Call:
        if self.disk.serves(source):
            return self.disk.instead(source, key, call, partial(self._fact, lane, source, call))
        if not self.is_catching_up:
            return call
        return partial(self._read, self.way_of(source), partial(self._feed, lane, source, key, call), call)

    def _read(self, way: Call | None, fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return way(fed, call, *args, **kwargs) if way else fed(*args, **kwargs)
        except _Arrived:
            pass
        return call(*args, **kwargs)

    def _feed(self, lane: Lane, source: Source, key: object, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        if key is NOTHING:
            return self.feeder.feed(lane, source, call, args, kwargs)
        if source.nature is Nature.ORDER:  # an address, which only one object may have
            item = self.feeder.next_fact(source, key)
            return item.data if item and item.data is not None else call(*args, **kwargs)
        return self._fact(lane, source, call, key, args, kwargs)

    def _fact(self, lane: Lane, source: Source, call: Call, key: object, args: Any, kwargs: Any) -> Any:
        return self.feeder.fact(lane, source, key, call, args, kwargs)
