"""Loads in the background. A replay does each at once, and lets the game know when the recorded run did."""

import itertools
import sys
from typing import Any

from ...kit import Nature, Source, gate
from .events import OURS, Events, Subject
from .natives import Call, declare, is_test, nothing, wrap

_START = Source("the start of a load", Nature.STREAM, about=lambda request: request.name, spare=nothing)
_LAST_EVENT = "-removeTask"
_DONE = Source("a load's done")
_WAKING_SORTS = (-(1 << 30), 49, 1 << 30)  # at a frame's start, just before its drawing, and at its end


class Loads:
    def __init__(self, core: Any, events: Events) -> None:
        self._core = core
        self._kinds = kinds = core.ModelLoadRequest, core.AudioLoadRequest, core.ModelFlattenRequest
        self._count = itertools.count()
        self._requests: dict[int, Any] = {}  # by number, until the game has had their last event
        self._numbers: dict[int, int] = {}  # by address
        self._missed: set[int] = set()  # by edited code, which had not started them yet
        self._awaited: list[tuple[Any, Any]] = []  # each request, and the future that stands in for it
        self._wakers: list[Any] = []
        gate.patcher.on_undo(self._wake_all)  # after the wrapper has gone, so each then awaits its request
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
        # By then its own events are in the queue, where they are dropped. Without threads a frame does it.
        chain = loader.getTaskManager().findTaskChain(loader.getTaskChain()) if gate.is_replay else None
        if chain and chain.getNumThreads():
            chain.waitForTasks()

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
        """The loader's thread would wake the task at no fixed place. Ours do it, in the same frame."""
        awaited = step(awaiter)
        if not isinstance(awaited, self._kinds):
            return awaited
        self._awaited.append((awaited, future := self._core.AsyncFuture()))
        if not gate.tape:  # the recording has just ended, on another thread
            return awaited
        self._wakers = self._wakers or list(map(self._add_waker, _WAKING_SORTS))
        return future

    def _add_waker(self, sort: int) -> Any:
        task = self._core.PythonTask(self._wake_done, f"{OURS}loads")
        task.setSort(sort)
        self._core.AsyncTaskManager.getGlobalPtr().add(task)
        return task

    def _wake_done(self, task: Any) -> Any:
        for pair in list(self._awaited):
            request, future = pair
            if request.done() if is_test() else gate.read(_DONE, lambda it: it.done(), request):
                self._awaited = [each for each in self._awaited if each is not pair]
                _wake(future)
        while self._wakers and not self._awaited:
            self._wakers.pop().remove()
        return task.cont

    def _wake_all(self) -> None:
        for _, future in self._awaited:
            _wake(future)


def _wake(future: Any) -> None:
    if not future.done():
        future.set_result(None)
