"""The expressions that name a collection's items."""

from collections import deque
from collections.abc import Collection
from typing import Any

Named = tuple[str, Any]


class Listed(list[Any]):
    """The items of a collection of a library's, which takes no index."""


def indexed(name: str, collection: Any, items: Collection[Any], wanted: list[Any]) -> list[Named]:
    """Each name is an expression, also where the collection takes no index or its key has no literal."""
    kind, places = type(collection), dict(zip(map(id, items), range(len(items)), strict=True))
    if not issubclass(kind, dict):
        whole = name if issubclass(kind, (list, tuple, deque)) and kind is not Listed else f"[*{name}]"
        return [(f"{whole}[{places[id(each)]}]", each) for each in wanted]
    keys, named = list(dict.keys(collection)), []
    for each in wanted:
        key = keys[at := places[id(each)]]
        named.append((f"{name}[{key!r}]" if _is_literal(key) else f"[*{name}.values()][{at}]", each))
    return named


def _is_literal(key: object) -> bool:
    return all(type(part) in (str, int) for part in (key if type(key) is tuple else (key,)))
