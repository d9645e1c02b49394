"""The interpreter's audit events: the one way to hear of code however it is loaded, with no tracing."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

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
    if event in listeners:
        for listener in listeners[event]:
            listener(*arguments)
