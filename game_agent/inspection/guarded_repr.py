"""Calling a `repr` that may never return, on a thread that can be left behind."""

from queue import Empty, SimpleQueue
from typing import Any

from ..runtime import forks
from ..runtime.cpython.threads import raise_in_thread
from ..runtime.errors import describe_error
from ..runtime.threads import Interrupted, spawn


class TooSlow(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self.values: SimpleQueue[list[Any]] = SimpleQueue()
        self.texts: SimpleQueue[tuple[str, bool]] = SimpleQueue()
        self.ident = spawn(self._run)

    def _run(self) -> None:
        while box := self.values.get():
            self.texts.put(_repr_or_error(box))


def _repr_or_error(box: list[Any]) -> tuple[str, bool]:
    try:
        return str.__str__(repr(box.pop())), False  # popped, so that this thread keeps nothing alive
    except (Exception, SystemExit) as error:
        return f"its repr raised {describe_error(error)}", True


_idle: list[_Worker] = []
forks.repair.add(_idle.clear)


def guarded_repr(value: object, seconds: float) -> tuple[str, bool]:
    """The text, and whether it is an error's. Raises TooSlow."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    worker.values.put([value])
    try:
        result = worker.texts.get(timeout=seconds)
    except Empty:
        raise_in_thread(worker.ident, Interrupted)
        worker.values.put([])
        raise TooSlow from None
    _idle.append(worker)
    return result


def end_workers() -> None:
    while _idle:
        _idle.pop().values.put([])
