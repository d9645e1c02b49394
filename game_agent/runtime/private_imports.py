"""Keeps the agent's imports apart from the game's, which may well have a `platform.py` or a `queue.py`.

A library is shared with the game, unless the game has a module of that name. Then we load the library under
a name of our own, as we do one that the host has lent because the game has none. Neither `sys.path` nor any
entry of the game's in `sys.modules` is touched.

Nothing protects this file's own imports, so it uses only what is built into Python.
"""

import _imp
import builtins
import os
import sys
from _frozen_importlib_external import PathFinder
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ALIASES = "hitstop._libraries"  # the package that holds what the game's modules hide
_LIBRARY_FOLDERS = ("site-packages", "dist-packages", "lib-dynload", "DLLs")
_LENT = list(filter(None, [getattr(sys.modules["hitstop"], "LENT_LIBRARIES", None)]))
_any_sys: "Any" = sys  # for what only Python 3.15 has
_lent_in_use: set[str] = set()  # the libraries that may have entries under their plain names


class private_imports:
    """In this block, and on this thread alone, no import finds a file of the game's."""

    def __init__(self, game_folder: str | None = None) -> None:
        """`game_folder` is for a game whose folder is not on `sys.path` yet."""
        self._game_folder = (sys.path[:1] or [""]) if game_folder is None else [game_folder]
        self._is_hidden: dict[str, bool] = {"hitstop": False}
        self._lent: set[str] = set()
        self._thread: int | None = get_ident()

    def __enter__(self) -> None:
        self._plain, builtins.__import__ = builtins.__import__, self._import
        self._was_lazy = _is_all_lazy()
        if self._was_lazy:  # an import would then go past `__import__`, even one that is not put off
            _any_sys.set_lazy_imports("normal")

    def __exit__(self, *error: object) -> None:
        self._thread = None
        if self._was_lazy:
            _any_sys.set_lazy_imports("all")
        # Blocks on two threads may end in either order.
        while (
            type(top := getattr(builtins.__import__, "__self__", None)) is private_imports and not top._thread
        ):
            builtins.__import__ = top._plain

    def _import(
        self, name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> "Any":
        if get_ident() != self._thread:
            return self._plain(name, globals, locals, fromlist, level)
        top = name.partition(".")[0]
        if not level and top not in self._is_hidden:
            is_frozen = getattr(sys, "frozen", False)
            if not is_frozen and _is_lent(top):
                self._lent.add(top)
            self._is_hidden[top] = not is_frozen and (top in self._lent or self._has_namesake(top))
        # Native code, which passes a list, insists on the plain name. Before the launch that is safe to take.
        is_native = type(fromlist) is list and name == top
        takes_plain_name = is_native and self._game_folder[0] not in sys.path and top not in self._lent
        if level or not self._is_hidden[top] or takes_plain_name:
            module = self._plain(name, globals, locals, fromlist, level)
        else:
            self._load_alias(name, fromlist)
            module = sys.modules[f"{_ALIASES}.{name if fromlist else top}"]
            if top in self._lent:
                if is_native:
                    sys.modules.setdefault(name, module)
                _lent_in_use.add(top)
        if str((globals or {}).get("__name__")).startswith("hitstop."):
            globals["__builtins__"] = _PRIVATE_BUILTINS  # for the functions that it defines from here on
        return module

    def _own_path(self) -> list[str]:
        """Libraries come first. A game puts its own folders in front, so the rest go from the back."""
        libraries = [entry for entry in sys.path if _is_library(entry)]
        others = [entry for entry in reversed(sys.path) if entry not in libraries + self._game_folder]
        is_vendored = PathFinder.find_spec("hitstop", self._game_folder)
        return libraries + others + (self._game_folder if is_vendored else []) + _LENT

    def _has_namesake(self, name: str) -> bool:
        """Whether the game's `import name` gives something other than the library."""
        if name in sys.builtin_module_names or _imp.is_frozen(name):
            return False
        games = PathFinder.find_spec(
            name, [*self._game_folder, *(it for it in sys.path if not _is_library(it))]
        )
        seen = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else games
        if not seen or not seen.origin or (not games and _is_library(_import_folder(seen.origin))):
            return False
        own = PathFinder.find_spec(name, self._own_path())
        return own.origin != seen.origin if own else bool(games)

    def _load_alias(self, name: str, fromlist: "Any") -> None:
        _alias_package().__path__ = self._own_path()
        self._plain(f"{_ALIASES}.{name}", None, None, fromlist, 0)
        # Native code looks its package's submodules up by their plain names. The game has none of those.
        games = PathFinder.find_spec(name.partition(".")[0], [*self._game_folder, *sys.path])
        inside = games and games.submodule_search_locations
        if (
            "." in name
            and type(fromlist) is list
            and not (inside and PathFinder.find_spec(name.split(".")[1], list(inside)))
        ):
            sys.modules.setdefault(name, sys.modules[f"{_ALIASES}.{name}"])


def _is_lent(name: str) -> bool:
    return bool(_LENT and PathFinder.find_spec(name, _LENT) and not PathFinder.find_spec(name))


def forget_lent_names() -> None:
    """Native code has had them under their plain names. A game that looks for one must not find it."""
    while _lent_in_use:
        top = _lent_in_use.pop()
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == top and sys.modules.get(f"{_ALIASES}.{name}") is module:
                sys.modules.pop(name, None)


def _alias_package() -> "Any":
    return sys.modules.setdefault(_ALIASES, type(sys)(_ALIASES))


def _import_privately(
    name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
) -> "Any":
    """For an import inside a function of ours."""
    if not level and _ALIASES not in sys.modules:  # the game hides no library
        return builtins.__import__(name, globals, locals, fromlist, level)
    with private_imports():
        return builtins.__import__(name, globals, locals, fromlist, level)


# A copy, so that our wrappers never call what the game has put in place of `len` or `open`.
_PRIVATE_BUILTINS = vars(builtins) | {"__import__": _import_privately}


def _is_all_lazy() -> bool:
    return hasattr(sys, "get_lazy_imports") and _any_sys.get_lazy_imports() == "all"


def _keep_our_imports_eager() -> None:
    """From 3.15 a game can make every import lazy. Ours would then run later, outside `private_imports`."""
    if _is_all_lazy():
        games = _any_sys.get_lazy_imports_filter() or (lambda *_: True)
        _any_sys.set_lazy_imports_filter(
            lambda name, *rest: not str(name).startswith("hitstop.") and games(name, *rest)
        )


_keep_our_imports_eager()


def _is_library(folder: str) -> bool:
    name = os.path.basename(str(folder))
    is_zipped = name.startswith("python3") and name.endswith(".zip")
    return name in _LIBRARY_FOLDERS or is_zipped or folder == getattr(sys, "_stdlib_dir", None)


def _import_folder(file: str) -> str:
    return os.path.dirname(file.removesuffix(os.sep + "__init__.py"))


def forget_launch_imports(game_folder: str) -> None:
    """Before the game's first line: what our launch has imported must not hide a module of the game's."""
    names = list(sys.modules)
    launch = names[names.index("site" if "site" in names else "__main__") + 1 :]
    tops = {name for name in launch if "." not in name} - {"hitstop", "__main__", *sys.builtin_module_names}
    for top in tops:
        games = None if _imp.is_frozen(top) else PathFinder.find_spec(top, [game_folder])
        if games and games.origin not in (None, getattr(sys.modules[top], "__file__", None)):
            for name in launch:
                if name.partition(".")[0] == top:
                    _alias_package()
                    sys.modules.setdefault(f"{_ALIASES}.{name}", sys.modules.pop(name))  # ours from now on
