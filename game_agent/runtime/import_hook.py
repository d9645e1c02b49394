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
        self._waiting_before: dict[str, list[Callable[[], object]]] = {}

    def listen(self, name: str, listener: Listener) -> None:
        """Calls `listener(module)` once: now, or when the game has imported it."""
        self._waiting.setdefault(name, []).append(listener)
        if self._watch(name):
            self._tell(name)

    def listen_before(self, name: str, listener: Callable[[], object]) -> None:
        """Calls `listener()` once: just before the module's first line, or now if that has run."""
        self._waiting_before.setdefault(name, []).append(listener)
        if self._watch(name):
            self._warn(name)

    def _watch(self, name: str) -> bool:
        """Whether it has been imported already."""
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        _bootstrap._lock_unlock_module(name)  # type: ignore[attr-defined]  # waits if a thread is importing it
        return bool(sys.modules.get(name))

    def forget(self, name: str, listener: object) -> None:
        tables: list[dict[str, list[Any]]] = [self._waiting, self._waiting_before]
        for waiting in tables:
            if others := [each for each in waiting.pop(name, ()) if each is not listener]:
                waiting[name] = others
        if not (self._waiting or self._waiting_before) and self in sys.meta_path:
            # A new list, because a thread that is walking the old one would skip a finder.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._waiting and name not in self._waiting_before:
            return None
        for finder in list(dropwhile(lambda each: each is not self, sys.meta_path))[1:]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _TellingLoader(spec, self._warn, self._tell)  # type: ignore[assignment]
                return spec
        return None

    def _warn(self, name: str) -> None:
        for listener in self._waiting_before.pop(name, ()):
            listener()

    def _tell(self, name: str) -> None:
        for listener in self._waiting.pop(name, ()):
            listener(sys.modules.get(name))


class _TellingLoader:
    def __init__(
        self, spec: ModuleSpec, loading: Callable[[str], None], loaded: Callable[[str], None]
    ) -> None:
        self._spec, self._loading, self._loaded = spec, loading, loaded
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> Any:
        """Here the module is not in `sys.modules` yet, and Python's global import lock is free."""
        self._loading(self._spec.name)
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._loaded(self._spec.name)


import_hook = _ImportHook()
