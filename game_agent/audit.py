"""The interpreter's audit events: the one way to hear of code however it is loaded, with no tracing."""

import sys
from collections.abc import Callable
from typing import Any

_listeners: dict[str, Callable[..., object]] = {}
_is_installed = False


def listen(event: str, listener: Callable[..., object]) -> None:
    """`listener` gets the event's arguments. What it raises lands in the game."""
    global _is_installed
    _listeners[event] = listener
    if not _is_installed:
        _is_installed = True
        sys.addaudithook(_hook)


def silence() -> None:
    """Python cannot remove an audit hook, so ours stays, and does nothing."""
    _listeners.clear()


def _hook(event: str, arguments: tuple[Any, ...], listeners: dict[str, Any] = _listeners) -> None:
    # An argument, because the hook outlives this module's globals.
    if event in listeners:
        listeners[event](*arguments)
