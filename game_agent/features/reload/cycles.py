"""Containers that hold themselves, which a merge can neither compare nor build anew."""

from typing import Any

_HOLDERS = (list, dict, tuple)


def holds_itself(value: Any) -> bool:
    return id(value) in _containers_in(value)


def has_cycle(value: Any) -> bool:
    return holds_itself(value) or any(map(holds_itself, _containers_in(value).values()))


def _containers_in(value: Any) -> dict[int, Any]:
    found: dict[int, Any] = {}
    waiting = [value] if type(value) in _HOLDERS else []
    while waiting:
        holder = waiting.pop()
        for item in list(holder.values() if type(holder) is dict else holder):
            if type(item) in _HOLDERS and id(item) not in found:
                found[id(item)] = item
                waiting.append(item)
    return found
