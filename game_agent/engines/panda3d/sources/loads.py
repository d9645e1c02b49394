"""Loads in the background. A replay does each at once, and lets the game know when the recorded run did."""

import itertools
import sys
from typing import Any

from ...kit import EngineServices, Nature, Source, gate
from .events import Events, Subject
from .natives import Call, declare, is_test, nothing, wrap

_START = Source("the start of a load", Nature.STREAM, about=lambda request: request.name, spare=nothing)
_LAST_EVENT = "-removeTask"
_AWAITED = (
    "in a recorded game, a task that awaits a load goes on up to a frame later; `--no-record` spares that"
)


class Loads:
    def __init__(self, core: Any, services: EngineServices, events: Events) -> None:
        self._services = services
        self._kinds = kinds = core.ModelLoadRequest, core.AudioLoadRequest, core.ModelFlattenRequest
        self._count = itertools.count()
        self._requests: dict[int, Any] = {}  # by number, until the game has had their last event
        self._numbers: dict[int, int] = {}  # by address
        self._missed: set[int] = set()  # by edited code, which had not started them yet
        events.subjects["load"] = Subject(kinds, self._save_news, self._load_news)
        wrap(core.Loader, "load_async", self._start)
        for kind in kinds:
            for name in ("done", "is_ready"):
                if is_test() and hasattr(kind, name):
                    wrap(kind, name, self._is_done_in_test)
                else:
                    declare(kind, name, Source(f"a load's {name}"))
            declare(kind, "cancelled", Source("a load's cancelled", when=lambda request: not is_test()))
        awaiter = sys.modules["direct.showbase.Loader"].Loader._Callback._ResultAwaiter
        gate.patcher.wrap(awaiter, "__next__", self._await)

    def _start(self, start: Call, loader: Any, request: Any) -> None:
        start(loader, request)
        if not isinstance(request, self._kinds):
            return
        number = gate.read(_START, lambda request: next(self._count), request)
        if number is not None and number not in self._missed:
            self._requests[number], self._numbers[request.this] = request, number
        if gate.is_replay:  # by then its own events are in the queue, where they are dropped
            loader.getTaskManager().findTaskChain(loader.getTaskChain()).waitForTasks()

    def _save_news(self, request: Any, event: str) -> int | None:
        number = self._numbers.get(request.this)
        if number is not None and not gate.is_replay:
            self._forget_after(event, number)
        return number

    def _load_news(self, number: int, event: str) -> Any:
        if (request := self._requests.get(number)) is None:
            self._missed.add(number)
            return None
        self._forget_after(event, number)
        return request

    def _forget_after(self, event: str, number: int) -> None:
        if event.endswith(_LAST_EVENT):
            del self._numbers[self._requests.pop(number).this]

    def _is_done_in_test(self, is_done: Call, request: Any) -> Any:
        return request.this not in self._numbers and is_done(request)

    def _await(self, step: Call, awaiter: Any) -> Any:
        """The loader's thread would wake the task at no fixed place. This way it asks once a frame."""
        awaited = step(awaiter)
        if not isinstance(awaited, self._kinds):
            return awaited
        if self._services.has_host and not gate.is_replay:
            self._services.explain(_AWAITED)
        return None
