"""Tells when a replay is about to load native code that might have an effect, which no guard could stop."""

import os
import sys
from types import CodeType, FrameType

from ....engines.registry import engines
from ....runtime import audit
from ....runtime.hooks import Hook
from ....runtime.limits import explain
from ....runtime.patcher import Patcher
from ....runtime.threads import is_agent_frame
from ....world.gate import gate

# Of the standard library and the engines: these reach a display, a device or shared memory.
_WITH_EFFECTS = {"_tkinter", "_curses", "_posixshmem", "ossaudiodev", "pygame.pypm", "pygame._camera"}
_SAVE_THROUGH_US = ("numpy", "PIL", "pygame", "panda3d", "pymunk")  # or save nothing
_LOADED_BY_US = frozenset(("_cffi_backend", "enet"))  # so no event tells of the game's import


class NativeCode:
    def __init__(self) -> None:
        self.is_loaded = False
        self.loading: Hook[[]] = Hook()
        gate.patcher.audit("import", self._on_import)
        gate.patcher.audit("exec", self._on_exec)
        for event in ("ctypes.dlopen", "ctypes.dlsym", "ctypes.dlsym/handle", "sqlite3.load_extension"):
            gate.patcher.audit(event, self._on_foreign_function)

    def _found(self) -> None:
        self.is_loaded = True
        self.loading()

    def _on_import(self, name: str, extension: str | None, *_: object) -> None:
        if name in _WITH_EFFECTS or (_is_foreign(extension) and not _is_known(name)):
            self._found()

    def _on_exec(self, code: object) -> None:
        codes = [code] if type(code) is CodeType and not self.is_loaded else []
        for each in codes:  # it grows meanwhile
            codes += [constant for constant in each.co_consts if type(constant) is CodeType]
            if not _LOADED_BY_US.isdisjoint(each.co_names):
                self._found()

    def _on_foreign_function(self, *_: object) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals is not vars(audit):
            frame = frame.f_back
        frame = frame and frame.f_back
        while frame and _module_of(frame).partition(".")[0] == "ctypes":
            frame = frame.f_back
        if not (frame and (is_agent_frame(frame) or _is_known(_module_of(frame)))):
            self._found()


def tell_of_native_saves(patcher: Patcher, when: str) -> None:
    """For a run in which nothing keeps native code from changing files."""

    def on_import(name: str, extension: str | None, *_: object) -> None:
        if _is_foreign(extension) and (package := name.partition(".")[0]) not in _SAVE_THROUGH_US:
            explain(f"{package} has native code, so a file that it saves by itself is written again {when}")

    patcher.audit("import", on_import)


def _is_foreign(extension: str | None) -> bool:
    return bool(extension and os.path.basename(os.path.dirname(extension)) not in ("lib-dynload", "DLLs"))


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_known(module: str) -> bool:
    return module.partition(".")[0] in ("numpy", *engines.packages_that_fork())
