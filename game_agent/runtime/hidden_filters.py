"""Warning filters of ours, which Python obeys and the game does not find in `warnings.filters`."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, SupportsIndex


class OwnFilter(tuple[Any, ...]):
    __slots__ = ()


def _games(
    filters: list[Any], each: Any = list.__iter__, own: type = OwnFilter, is_a: Any = isinstance
) -> list[Any]:
    # All is in arguments, since a `__del__` may come after Python has cleared our globals.
    return [entry for entry in each(filters) if not is_a(entry, own)]


def _on_games(name: str, *, writes: bool = False) -> Callable[..., Any]:
    """The list's method of that name, on the game's entries alone."""
    method, games_of, plain, whole, size = getattr(list, name), _games, list, slice(None), len

    def call(filters: "_Filters", /, *args: Any, **kwargs: Any) -> Any:
        games, kind = games_of(filters), filters.__class__
        own = plain.__getitem__(filters, whole)[: plain.__len__(filters) - size(games)]
        result = method(games, *[games_of(it) if it.__class__ is kind else it for it in args], **kwargs)
        if writes:
            plain.__setitem__(filters, whole, own + games)
        # `catch_warnings` puts this copy in the list's place.
        return kind(own + result) if name == "__getitem__" and args == (whole,) else result

    return call


class _Filters(list[Any]):
    """Ours are at the front. The interpreter reads a list without calling its methods."""

    __slots__ = ()

    def insert(self, at: SupportsIndex, entry: Any, /, plain: Any = list) -> None:
        """In one step, since threads add filters with no lock."""
        count, at = self.__len__(), at.__index__()
        at = at if at >= 0 else at + count if at + count > 0 else 0
        plain.insert(self, plain.__len__(self) - count + at, entry)

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + self.copy()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return list, (self.copy(),)


for _name in ("len", "iter", "reversed", "getitem", "repr", "eq", "ne", "add", "mul", "rmul"):
    setattr(_Filters, f"__{_name}__", _on_games(f"__{_name}__"))
for _name in ("copy", "index"):
    setattr(_Filters, _name, _on_games(_name))
for _name in ("__setitem__", "__delitem__", "pop", "clear", "reverse", "sort"):
    setattr(_Filters, _name, _on_games(_name, writes=True))


def add(entry: OwnFilter) -> None:
    """It comes before any of the game's, present or later."""
    module: Any = warnings
    if type(module.filters) is not _Filters:
        module.filters = _Filters(module.filters)
    if entry not in module.filters:
        list.insert(module.filters, 0, entry)


def remove(entry: OwnFilter) -> None:
    module: Any = warnings
    with suppress(ValueError):
        module.filters.remove(entry)
    if type(filters := module.filters) is _Filters and list.__len__(filters) == len(filters):
        module.filters = filters.copy()
