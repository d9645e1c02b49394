"""Functions that open a file from native code, where Python's own doors do not see it."""

import os
from collections.abc import Callable
from typing import Any

from ...arguments import ask_paths_once
from ...gate import gate
from ...source import Call, Source
from .disk import Disk
from .doors import declare_change

_LONGEST_NAME = 4096


class Argument:
    """The one that names the file."""

    def __init__(self, position: int, keyword: str) -> None:
        self._position, self._keyword = position, keyword

    def of(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return args[self._position] if len(args) > self._position else kwargs.get(self._keyword)

    def call_with(self, value: object, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if len(args) > self._position:
            return call(*args[: self._position], value, *args[self._position + 1 :], **kwargs)
        return call(*args, **kwargs | {self._keyword: value})


def declare_file(
    owner: Any,
    name: str,
    position: int = 0,
    keyword: str = "",
    *,
    saves: bool = False,
    find: Callable[[Any], str] | None = None,
    spell: Callable[[str], object] = str,
) -> None:
    """A native function loads, or `saves`, the file that this argument names. `position` counts `self`.

    A replay calls it with the recorded file, or with a copy to write to. An engine with names of its own
    gives `find`, which makes a path of the argument, and `spell`, which makes an argument of a path.
    """
    disk: Any = Disk.current
    argument = Argument(position, keyword)

    def path_in(*args: Any, **kwargs: Any) -> str:
        given = argument.of(args, kwargs)
        if isinstance(given, bytes) and (len(given) > _LONGEST_NAME or b"\0" in given):
            return ""  # it is the data itself
        if find:
            return str(disk.path_of(found)) if (found := find(given)) else ""
        return str(disk.path_of(given)) if isinstance(given, str | bytes | os.PathLike) else ""

    def key(*args: Any, **kwargs: Any) -> object:
        if find and not saves:  # where it is found may differ in a replay
            return str(argument.of(args, kwargs))
        return disk.key(path_in(*args, **kwargs))

    def save(result: object, /, *args: Any, **kwargs: Any) -> object:
        return None if saves else ((path := path_in(*args, **kwargs)), disk.contents_of(path))

    def load(data: Any, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        if saves or data[1] is None:
            return spare(None, call, *args, **kwargs)
        return call_on(disk.place_of(disk.as_now(data[0]), data[1]), call, args, kwargs)

    def spare(last: object, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        path = path_in(*args, **kwargs)
        if saves:
            return argument.call_with(spell(disk.writable(path, keeps_contents=False)), call, args, kwargs)
        return call_on(disk.visible(path), call, args, kwargs)

    def call_on(place: str, call: Call, args: Any, kwargs: Any) -> Any:
        if not os.path.exists(place) or (find and place == path_in(*args, **kwargs)):
            return call(*args, **kwargs)  # the engine may know the name, as pygame does its own font's
        return argument.call_with(spell(place), call, args, kwargs)

    label = f"{owner.__name__}.{name}"
    source = Source(
        label, when=path_in, key=key, save=save, load=load, spare=spare, look=spare, holds="files"
    )
    if saves:
        declare_change(owner, name, source, lambda *args, **kwargs: [path_in(*args, **kwargs)])
    elif isinstance(vars(owner).get(name), staticmethod):
        gate.patcher.replace(owner, name, staticmethod(gate.through(source, getattr(owner, name))))
    else:
        gate.declare(owner, name, source)
    if not find:
        ask_paths_once(owner, name, (position, keyword))
