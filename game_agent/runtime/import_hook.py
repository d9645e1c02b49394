"""The one import hook: it tells that the game has imported a module, and never imports one itself."""

import sys
from collections.abc import Callable, Sequence
from importlib import _bootstrap
from importlib.machinery import ModuleSpec
from itertools import dropwhile
from types import ModuleType
from typing import Any

Listener = Callable[[Any], object]


class _ImportHook:
    """A finder that finds nothing of its own."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[Listener]] = {}

    def listen(self, name: str, listener: Listener) -> None:
        """Calls `listener(module)` once: now, or when the game has imported it."""
        self._waiting.setdefault(name, []).append(listener)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        _bootstrap._lock_unlock_module(name)  # type: ignore[attr-defined]  # waits if a thread is importing it
        if sys.modules.get(name):
            self._tell(name)

    def forget(self, name: str, listener: Listener) -> None:
        if others := [each for each in self._waiting.pop(name, ()) if each is not listener]:
            self._waiting[name] = others
        if not self._waiting and self in sys.meta_path:
            # A new list, because a thread that is walking the old one would skip a finder.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        for finder in list(dropwhile(lambda each: each is not self, sys.meta_path))[1:]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _TellingLoader(spec, self._tell)  # type: ignore[assignment]
                return spec
        return None

    def _tell(self, name: str) -> None:
        for listener in self._waiting.pop(name, ()):
            listener(sys.modules.get(name))


class _TellingLoader:
    def __init__(self, spec: ModuleSpec, loaded: Callable[[str], None]) -> None:
        self._spec, self._loaded = spec, loaded
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._loaded(self._spec.name)


import_hook = _ImportHook()
