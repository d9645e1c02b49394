"""Keeps the game's modules and the agent's apart. A platform game may well have a `platform.py`."""

import os
import sys
from importlib.machinery import PathFinder
from types import ModuleType

_MAY_CLASH = (*sys.stdlib_module_names, "noise")  # `noise` is a dependency, and a likely name in a game
_imported_for_us: set[str] = set()


class own_imports:
    """Imports in this block do not see the game's folder, and the game does not see what they shadow."""

    def __enter__(self) -> None:
        self._folder = sys.path[:1] if not sys.flags.safe_path else []
        self._games = _take_clashing(self._folder)
        self._path, sys.path = sys.path, _without(sys.path, self._folder)
        self._before = set(sys.modules)

    def __exit__(self, *error: object) -> None:
        _imported_for_us.update(name.partition(".")[0] for name in set(sys.modules) - self._before)
        sys.path = self._path
        give_way(self._folder)
        sys.modules.update(self._games)


def give_way(folders: list[str]) -> None:
    """Forget our imports that the game has a module of its own for; the agent keeps its references."""
    shadowed = {
        name
        for name in _imported_for_us - {"hitstop", *sys.builtin_module_names}
        if (spec := PathFinder.find_spec(name, folders))
        and spec.origin
        and not _is_from(sys.modules.get(name), folders)
    }
    for name in [name for name in sys.modules if name.partition(".")[0] in shadowed]:
        del sys.modules[name]
    _imported_for_us.difference_update(shadowed)


def _without(path: list[str], folders: list[str]) -> list[str]:
    """A folder that holds the agent's dependencies, as a frozen or vendored game's does, has to stay."""
    if getattr(sys, "frozen", False) or PathFinder.find_spec("msgpack", folders):
        return list(path)
    hidden = {os.path.abspath(folder) for folder in folders}
    return [entry for entry in path if os.path.abspath(entry) not in hidden]


def _take_clashing(folders: list[str]) -> dict[str, ModuleType]:
    if getattr(sys, "frozen", False):
        return {}
    tops = {name for name in _MAY_CLASH if _is_from(sys.modules.get(name), folders)}
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in tops}


def _is_from(module: ModuleType | None, folders: list[str]) -> bool:
    origin = getattr(getattr(module, "__spec__", None), "origin", None) or ""
    parent = os.path.dirname(origin.removesuffix(os.sep + "__init__.py"))
    return any(parent == os.path.abspath(folder) for folder in folders)
