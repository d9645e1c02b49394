"""Calling a `repr` that may never return, on a thread that can be left behind."""

import os
from queue import Empty, SimpleQueue
from typing import Any

from ..threads import interrupt, spawn
from .evaluate import describe_error


class TooSlow(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self.pid = os.getpid()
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


def guarded_repr(value: object, seconds: float) -> tuple[str, bool]:
    """The text, and whether it is an error's. Raises TooSlow."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    if worker.pid != os.getpid():  # its thread stayed in the parent
        worker = _Worker()
    worker.values.put([value])
    try:
        result = worker.texts.get(timeout=seconds)
    except Empty:
        interrupt(worker.ident)
        worker.values.put([])
        raise TooSlow from None
    _idle.append(worker)
    return result


def end_workers() -> None:
    while _idle:
        _idle.pop().values.put([])
