"""The quickest way to tell a watched object from the thousands that a statement may write in a tick.

A list or a dict takes no weak reference, and to ask for an address costs as much as the rest of a check.
So such a target is fetched from where it lives.
"""

from collections.abc import Callable
from typing import Any

from .write_hooks import Target

Sieve = Callable[[object], object]


def sieve_for(target: Target, find: Sieve) -> Sieve:
    """It gives back any other object, and leaves that one to `find`."""
    if target.weak:
        return _by_reference(target.weak, find)
    if not target.home:
        return find
    holder, name = target.home
    return _by_key(holder, name, find) if type(holder) is dict else _by_attribute(holder, name, find)


def _by_reference(weak: Callable[[], object], find: Sieve) -> Sieve:
    def see(value: object) -> object:
        return value if value is not weak() else find(value)

    return see


def _by_key(namespace: dict[str, object], name: str, find: Sieve) -> Sieve:
    def see(value: object) -> object:
        return value if value is not namespace.get(name) else find(value)

    return see


def _by_attribute(weak: Callable[[], Any], name: str, find: Sieve) -> Sieve:
    def see(value: object) -> object:
        try:
            if value is not weak().that_name:
                return value
        except AttributeError:
            pass
        return find(value)

    code = see.__code__  # `getattr` would take twice as long
    names = tuple(name if each == "that_name" else each for each in code.co_names)
    see.__code__ = code.replace(co_names=names)
    return see
