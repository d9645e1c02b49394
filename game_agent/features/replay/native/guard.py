"""Meets the native code of a replay, a test or a retry. No source sees its effects.

With a supervisor or an escort it runs, and the kernel holds each effect back. Otherwise the run ends before
code that might have one.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES
from io import FileIO
from types import FrameType, ModuleType
from typing import Any, NoReturn

from .....recording.outcome import REHEARSAL_FILE_NAME
from ....runtime import audit, faults
from ....runtime.cpython.supervision import board
from ....runtime.hooks import Hook
from ....runtime.limits import explain
from ....runtime.patcher import Patcher
from ....runtime.settings import settings
from ....runtime.threads import InAgent, stack_of
from ....world.gate import gate
from ....world.source import Call
from .doors import KNOWN, WITH_WINDOWS, doors
from .effects import (
    DESKTOP,
    FILES,
    effect_of_functions,
    effect_of_library,
    is_of_system,
    name_of_library,
)
from .refusals import cure_for, refusals

_DECODERS = "pyglet.media.codecs"  # it loads whichever are installed, such as GStreamer's, to read sounds

met: Hook[[str]] = Hook()  # first of all, with the package that loads or calls it; at a door, with none


class NativeGuard:
    def __init__(self, refuse: Callable[[str, str], NoReturn]) -> None:
        self._refuse = refuse
        self._effects: dict[str, str] = {}  # by library

    def listeners(self) -> dict[str, Call]:
        return {
            "import": self._on_import,
            "ctypes.dlopen": self._on_opening,
            "ctypes.dlsym": lambda library, name: self._on_function(getattr(library, "_name", "?"), name),
            "ctypes.dlsym/handle": lambda _, name: self._on_function(name, name),
            "sqlite3.load_extension": lambda _, path: self._on_function(path, ""),
        }

    def watch_doors(self, patcher: Patcher) -> None:
        def watch(effect: str, names: set[str], module: Any) -> None:
            for door in () if not module or gate.callers.is_games(vars(module)) else names:
                kind, _, name = door.rpartition(".")
                owner = getattr(module, kind, None) if kind else module
                if owner and hasattr(owner, name):
                    package, label = module.__name__.partition(".")[0], door.removesuffix(".__init__")
                    _put_before(patcher, owner, name, partial(self._on_door, package, effect, label))

        def watch_cffi(backend: Any) -> None:
            _put_before(patcher, backend, "load_library", self._on_cffi)
            _put_before(patcher, backend.FFI, "dlopen", lambda _, *args: self._on_cffi(*args))

        for module, effect, names in doors():
            patcher.after_import(module, partial(watch, effect, names))
        patcher.after_import("_cffi_backend", watch_cffi)
        for package in WITH_WINDOWS:
            patcher.after_import(package, lambda _: setattr(board, "has_engine", True))

    def tell_of_earlier_code(self) -> None:
        """Such as that of `sitecustomize`. No event tells when the game imports it too."""
        for name, module in list(sys.modules.items()):
            file = str(vars(module).get("__file__")) if type(module) is ModuleType else ""
            package = name.partition(".")[0]
            if package not in KNOWN and file.endswith(tuple(EXTENSION_SUFFIXES)) and _is_foreign(file):
                if (effect := self._effect_of(file)) and board.supervisor:
                    refusals.suspect(package, effect)
                elif effect and gate.retry and not settings.allows_native(package):
                    _ask_for_rehearsal()
                    why = f"{package} was loaded before the game, and can {effect}"
                    gate.retry.feeder.give_up(f"{why}; {cure_for(package)}")
                elif effect:
                    explain(f"{package} was loaded before the game, so nothing stops it, and it can {effect}")

    def _on_import(self, name: str, extension: str | None, *_: object) -> None:
        if extension and _is_foreign(extension):
            met(package := name.partition(".")[0])
            if package not in KNOWN:
                self._judge(package, self._effect_of(extension))

    def _on_opening(self, library: object) -> None:
        """Loading one runs code too. A bare name may not be found, so that waits for its first function."""
        if _has_unknown_caller():
            with InAgent():
                is_there = os.path.isfile(path := _path_of(library))
            if is_there and not _goes_by_function(path):
                self._judge(name_of_library(path), self._effect_of(path))

    def _on_function(self, library: object, function: object) -> None:
        if _has_unknown_caller():
            self._judge_call(_path_of(library), str(function))

    def _on_cffi(self, library: object = None, *_: object) -> None:
        """It does not tell which functions are called."""
        if _has_unknown_caller():
            self._judge_call(_path_of(library), None)

    def _on_door(self, package: str, effect: str, door: str, /, *args: object) -> None:
        if _caller() != "hitstop":
            met("")
            self._judge(package, f"{effect} ({door})", is_certain=True)

    def _judge_call(self, path: str, function: str | None) -> None:
        if not _goes_by_function(path):
            self._judge(name_of_library(path), self._effect_of(path))
        elif function in (None, "syscall"):
            self._judge(function or name_of_library(path), "call anything of the system's")
        else:
            with InAgent():
                effect = effect_of_functions([function])
            self._judge(function, effect)

    def _effect_of(self, path: str) -> str:
        if path not in self._effects:
            with InAgent():
                self._effects[path] = effect_of_library(path)
        return self._effects[path]

    def _judge(self, name: str, effect: str, *, is_certain: bool = False) -> None:
        is_certain |= effect.startswith(DESKTOP)
        with InAgent():
            if not (effect and gate.tape) or _is_loading_decoders():
                return
            if board.supervisor:
                refusals.suspect(name, effect)
            if settings.allows_native(name) or (board.supervisor and not is_certain):
                return
            if effect.startswith(FILES) and gate.is_confined:
                explain(f"{name} can {effect}, but in a replay each change of its own fails")
                return
            if gate.is_catching_up and not is_certain:
                _ask_for_rehearsal()
        cure = cure_for(name)
        self._refuse(f"the game comes to native code that can {effect}; {cure}", f"run {name}; {cure}")


def _ask_for_rehearsal() -> None:
    """The host then tries again, with a test first and an escort."""
    if sys.platform == "linux":
        FileIO(os.path.join(gate.folder, REHEARSAL_FILE_NAME), "w").close()


def _put_before(patcher: Patcher, owner: Any, name: str, check: Call) -> None:
    def around(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        for each in checks:
            each(*args)
        return plain(*args, **kwargs)

    checks = [check]
    patcher.on_undo(checks.clear)  # the game may keep the stand-in past a retry's arrival
    checked = faults.passing_errors(getattr(owner, name), around)
    if type(vars(owner).get(name)) is staticmethod:
        patcher.replace(owner, name, staticmethod(checked))
    else:
        patcher.stand_in(owner, name, checked)


def _is_foreign(extension: str) -> bool:
    return os.path.basename(os.path.dirname(extension)) not in ("lib-dynload", "DLLs")


def _is_loading_decoders() -> bool:
    return any(
        it.f_code.co_name == "add_default_codecs" and it.f_globals.get("__name__") == _DECODERS
        for it in stack_of(sys._getframe())
    )


def _caller() -> str:
    """Its package."""
    frame: FrameType | None = sys._getframe()
    while frame:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if module not in (__name__, audit.__name__, faults.__name__) and package not in ("ctypes", "cffi"):
            return package
        frame = frame.f_back
    return ""


def _has_unknown_caller() -> bool:
    met(package := _caller())
    return package not in KNOWN


def _path_of(library: object) -> str:
    """None stands for all that the process has loaded."""
    return os.fsdecode(library) if isinstance(library, str | bytes | os.PathLike) else "libc"


def _goes_by_function(path: str) -> bool:
    files = (getattr(sys.modules.get(package), "__file__", None) or "" for package in KNOWN)
    folders = tuple(file.removesuffix("__init__.py") for file in files if file)
    with InAgent():
        return path.startswith(folders) or is_of_system(path)
