"""Which modules and classes are the game's own. It needs no host."""

import os
import sys
from types import FrameType, FunctionType, ModuleType
from typing import Any

from .project import Project, Provenance, engine_files
from .threads import is_agent_frame, stack_of


class MainModule:
    """The one whose names need no prefix."""

    name = "__main__"  # a launcher may run the game's script as a module of its own name
    alias = ""  # the `__module__` of its classes, where an engine has given it a library's `__name__`

    def namespace(self) -> dict[str, Any]:
        return vars(sys.modules.get(self.name) or sys.modules["__main__"])

    def prefix_of(self, namespace: dict[str, Any]) -> str:
        name = namespace.get("__name__")
        return "" if name in (self.name, "__main__") or self.is_disguised(namespace) else f"{name}."

    def file_of(self, namespace: dict[str, Any]) -> object:
        """Of any module, as its code objects name it."""
        if not self.is_disguised(namespace):
            return namespace.get("__file__")
        functions = (each for each in list(namespace.values()) if type(each) is FunctionType)
        return next((each.__code__.co_filename for each in functions if each.__globals__ is namespace), None)

    def is_disguised(self, namespace: dict[str, Any]) -> bool:
        """Pygame Zero gives it the `__name__` and the `__file__` of a module of its own."""
        return namespace.get("__name__") == "pgzero.builtins" and namespace is self.namespace()


main_module = MainModule()


class GameModules:
    def __init__(self, project: Project | None = None) -> None:
        main = vars(sys.modules["__main__"])
        self._main_id = id(main)  # a thread of ours that outlasts Python must not keep the globals alive
        self.project = project or Project.of_running(main.get("__file__") or "game", main)
        self._by_file: dict[object, bool] = {}
        self._folders: set[str] = set()  # all of whose files are the game's
        self._modules: list[str] = []
        self._modules_loaded = 0

    def has_namespace(self, namespace: dict[str, Any]) -> bool:
        """By a frame's globals and not its code, so that a dataclass's methods are their module's."""
        file = namespace.get("__file__")
        if type(file) is not str:
            return namespace.get("__name__") == "__main__"
        return (self.has_file(file) and file not in engine_files) or main_module.is_disguised(namespace)

    def acts_for_game(self, namespace: dict[str, Any]) -> bool:
        """So does a launcher, whose loop reads the input with none of the game's code on the stack."""
        return self.has_namespace(namespace) or id(namespace) == self._main_id

    def has_file(self, file: str) -> bool:
        if file not in self._by_file:
            folder = file.rpartition(os.sep)[0]
            self._by_file[file] = folder in self._folders or self._judge(file, folder)
        return self._by_file[file]

    def _judge(self, file: str, folder: str) -> bool:
        if self.project.provenance_of(file, path := os.path.abspath(file)) is not Provenance.GAME:
            return False
        lies_among_libraries = self.project.installed_at.endswith(".py")
        if path == file and not lies_among_libraries:
            self._folders.add(folder)
        return True

    def frames_from(self, top: FrameType | None) -> list[FrameType]:
        """The game's own part of a stack, innermost first."""
        while top and is_agent_frame(top):  # at a tick's end most are, and this is the quicker test
            top = top.f_back
        return [frame for frame in stack_of(top) if self.has_namespace(frame.f_globals)]

    def has_class(self, kind: type) -> bool:
        return any(self.has_module(base.__module__) for base in kind.__mro__[:-1])

    def modules(self) -> list[ModuleType]:
        """The main one comes first."""
        if self._modules_loaded != len(sys.modules):
            self._modules_loaded = len(sys.modules)
            self._modules = sorted(filter(self._has_loaded, list(sys.modules)), key=main_module.name.__ne__)
        return [sys.modules[name] for name in self._modules if name in sys.modules]

    def has_module(self, name: str) -> bool:
        """By the name that its classes and functions give."""
        return self._has_loaded(name) or (name == main_module.alias != "")

    def _has_loaded(self, name: str) -> bool:
        module = sys.modules.get(name)
        return type(module) is ModuleType and self.has_namespace(vars(module))
