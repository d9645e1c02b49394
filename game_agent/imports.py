"""Hearing that the game has imported a module, without importing it ourselves."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Listener = Callable[[Any], object]


class ImportWatch:
    """A finder that finds nothing of its own."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[Listener]] = {}

    def after(self, name: str, listener: Listener) -> None:
        if module := sys.modules.get(name):
            listener(module)
            return
        self._waiting.setdefault(name, []).append(listener)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def close(self) -> None:
        self._waiting.clear()
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _TellingLoader(spec, self._loaded)  # type: ignore[assignment]
                return spec
        return None

    def _loaded(self, name: str) -> None:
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
