"""Loads in the background. A replay does each at once, and lets the game know when the recorded run did."""

import itertools
import sys
from typing import Any

from ...kit import Nature, Source, gate
from .events import Events, Subject
from .natives import Call, declare, wrap


class Loads:
    def __init__(self, core: Any, events: Events) -> None:
        self._kinds = kinds = core.ModelLoadRequest, core.AudioLoadRequest, core.ModelFlattenRequest
        self._count = itertools.count()
        self._untold: dict[int, Any] = {}  # by number, until its event has come
        self._numbers: dict[int, int] = {}  # by address
        events.subjects["load"] = Subject(kinds, self._save_done, self._load_done)
        wrap(core.Loader, "load_async", self._start)
        for name in ("done", "is_ready"):
            source = Source(f"a load's {name}", Nature.STREAM, load=_wait_if_done, spare=_wait)
            for kind in kinds:
                declare(kind, name, source)
        for kind in kinds:
            declare(kind, "cancelled", Source("a load's cancelled", Nature.STREAM))
        awaiter = sys.modules["direct.showbase.Loader"].Loader._Callback._ResultAwaiter
        gate.patcher.wrap(awaiter, "__next__", self._await)

    def _start(self, start: Call, loader: Any, request: Any) -> None:
        start(loader, request)
        if isinstance(request, self._kinds) and request.getDoneEvent():
            self._numbers[request.this] = number = next(self._count)
            self._untold[number] = request

    def _save_done(self, request: Any) -> int | None:
        if gate.is_replay:
            return 0  # any number has the replay's own event dropped
        number = self._numbers.pop(request.this, None)
        self._untold.pop(-1 if number is None else number, None)
        return number

    def _load_done(self, number: int) -> Any:
        if (request := self._untold.pop(number, None)) is not None:
            del self._numbers[request.this]
            request.wait()
        return request

    def _await(self, step: Call, awaiter: Any) -> Any:
        """The loader's thread would wake the task at no fixed place. This way it asks once a frame."""
        awaited = step(awaiter)
        return None if isinstance(awaited, self._kinds) else awaited


def _wait_if_done(was_done: bool, call: Call, request: Any) -> bool:
    if was_done:
        request.wait()
    return was_done


def _wait(last: object, call: Call, request: Any) -> Any:
    if request.isAlive():
        request.wait()
    return call(request)
