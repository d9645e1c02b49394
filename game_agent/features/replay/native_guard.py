"""Ends a replay, a test or a retry before native code that might have an effect. No source sees those."""

import os
import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from ...runtime import audit, faults
from ...runtime.hooks import Hook
from ...runtime.patcher import Patcher
from ...runtime.settings import settings
from ...runtime.threads import InAgent
from ...world.gate import gate
from ...world.source import Call
from .native_effects import (
    FILES,
    NETWORK,
    SIGNALS,
    effect_of_functions,
    effect_of_library,
    is_of_system,
    name_of_library,
)

OUR_LIBRARIES = (
    "hitstop",
    "_cffi_backend",
    "cryptography",
    "enet",
    "msgpack",
)  # an import may find them loaded
# Their native code has no effect, but through a source or one of the doors below.
_KNOWN = (
    *OUR_LIBRARIES,
    *("numpy", "scipy", "PIL", "psutil", "pymunk", "OpenGL", "OpenGL_accelerate", "moderngl", "glcontext"),
    *("pygame", "pyglet", "arcade", "panda3d"),
)
_DOORS = (
    ("enet", NETWORK, "Host.connect Host.service Socket.send"),
    ("psutil._psutil_windows", SIGNALS, "proc_kill proc_suspend_or_resume"),
    ("panda3d.core", NETWORK, "Socket_TCP.__init__ Socket_TCP_Listen.__init__ Socket_UDP.__init__"),
    ("panda3d.core", NETWORK, "Socket_UDP_Incoming.__init__ Socket_UDP_Outgoing.__init__"),
    ("panda3d.core", NETWORK, "PStatClient.connect PStatClient.client_connect PStatClient.clientConnect"),
    ("panda3d.direct", NETWORK, "CConnectionRepository.try_connect_net CConnectionRepository.tryConnectNet"),
    ("panda3d.direct", NETWORK, "CConnectionRepository.connect_native CConnectionRepository.connectNative"),
    ("panda3d.core", FILES, "OFileStream.__init__ FileStream.__init__"),
    ("panda3d.core", FILES, "Multifile.open_write Multifile.openWrite BamFile.open_write BamFile.openWrite"),
    ("panda3d.core", FILES, "Multifile.open_read_write Multifile.openReadWrite DatagramOutputFile.open"),
    ("panda3d.core", FILES, "VirtualFileSystem.open_append_file VirtualFileSystem.openAppendFile"),
    ("panda3d.egg", FILES, "EggData.write_egg EggData.writeEgg"),
)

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
        def watch(effect: str, door: str, module: Any) -> None:
            kind, _, name = door.rpartition(".")
            owner = getattr(module, kind, None) if kind else module
            if owner and hasattr(owner, name) and not gate.callers.is_games(vars(module)):
                package, label = module.__name__.partition(".")[0], door.removesuffix(".__init__")
                _put_before(patcher, owner, name, partial(self._on_door, package, effect, label))

        def watch_cffi(backend: Any) -> None:
            _put_before(patcher, backend, "load_library", self._on_cffi)
            _put_before(patcher, backend.FFI, "dlopen", lambda _, *args: self._on_cffi(*args))

        for module, effect, doors in _DOORS:
            for door in doors.split():
                patcher.after_import(module, partial(watch, effect, door))
        patcher.after_import("_cffi_backend", watch_cffi)

    def _on_import(self, name: str, extension: str | None, *_: object) -> None:
        if extension and os.path.basename(os.path.dirname(extension)) not in ("lib-dynload", "DLLs"):
            met(package := name.partition(".")[0])
            if package not in _KNOWN:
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
        if _caller() != "hitstop" and not (effect == FILES and gate.is_confined):
            met("")
            self._judge(package, f"{effect} ({door})")

    def _judge_call(self, path: str, function: str | None) -> None:
        if not _goes_by_function(path):
            self._judge(name_of_library(path), self._effect_of(path))
        elif function in (None, "syscall"):
            self._judge(function or name_of_library(path), "call anything of the system's")
        else:
            with InAgent():
                effect = effect_of_functions([function], are_files_safe=gate.is_confined)
            self._judge(function, effect)

    def _effect_of(self, path: str) -> str:
        if path not in self._effects:
            with InAgent():
                self._effects[path] = effect_of_library(path, are_files_safe=gate.is_confined)
        return self._effects[path]

    def _judge(self, name: str, effect: str) -> None:
        with InAgent():
            if not (effect and gate.tape) or settings.allows_native(name):
                return
        cure = f'if it may run again, add "{name}" to `allow-native` in [tool.hitstop]'
        self._refuse(f"the game comes to native code that can {effect}; {cure}", f"run {name}; {cure}")


def _put_before(patcher: Patcher, owner: Any, name: str, check: Call) -> None:
    def around(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        check(*args)
        return plain(*args, **kwargs)

    checked = faults.passing_errors(getattr(owner, name), around)
    if type(vars(owner).get(name)) is staticmethod:
        patcher.replace(owner, name, staticmethod(checked))
    else:
        patcher.stand_in(owner, name, checked)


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
    return package not in _KNOWN


def _path_of(library: object) -> str:
    """None stands for all that the process has loaded."""
    return os.fsdecode(library) if isinstance(library, str | bytes | os.PathLike) else "libc"


def _goes_by_function(path: str) -> bool:
    files = (getattr(sys.modules.get(package), "__file__", None) or "" for package in _KNOWN)
    folders = tuple(file.removesuffix("__init__.py") for file in files if file)
    with InAgent():
        return path.startswith(folders) or is_of_system(path)
