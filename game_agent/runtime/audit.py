"""The interpreter's audit events: the one way to hear of code however it is loaded, with no tracing."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

CODE_READ = "object.__getattr__"  # heard only for `__code__`, since each read of `f_code` raises it too

_listeners: dict[str, tuple[Callable[..., object], ...]] = {}


def listen(event: str, listener: Callable[..., object]) -> None:
    """`listener` gets the event's arguments. What it raises lands in the game."""
    _listeners[event] = (*_listeners.get(event, ()), listener)
    _install()


def forget(event: str, listener: Callable[..., object]) -> None:
    _listeners[event] = tuple(each for each in _listeners[event] if each != listener)


@cache
def _install() -> None:
    sys.addaudithook(_hook)  # Python cannot remove it again


def _hook(event: str, arguments: tuple[Any, ...], listeners: dict[str, Any] = _listeners) -> None:
    # `listeners` is an argument because Python still calls this after it has cleared the module's globals.
    if event in listeners and (event != "object.__getattr__" or arguments[1] == "__code__"):
        for listener in listeners[event]:
            listener(*arguments)
