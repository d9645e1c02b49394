"""Environment variables. Each is stored only once the game has read it."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from ...runtime.threads import is_agent_frame
from ..gate import gate
from ..looks import is_looking, refuse
from ..source import Call, Source
from .files.disk import plain_text
from .secrets import Secrets

# These choose a window or a sound device, and a replay has made its own choice.
_DEVICES = frozenset({
    "DISPLAY", "WAYLAND_DISPLAY", "PULSE_SERVER", "ALSOFT_DRIVERS", "ARCADE_HEADLESS", "PYGLET_HEADLESS",
    "PYGLET_AUDIO", "SDL_VIDEODRIVER", "SDL_AUDIODRIVER", "SDL_VIDEO_DRIVER", "SDL_AUDIO_DRIVER",
})  # fmt: skip
_ENGINES = ("pyglet", "arcade", "direct", "panda3d")  # whose Python code reads those
_INVITATION = "HITSTOP_INVITATION"  # it holds a key
_HOLDS = "environment variables"


class Environment:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._changed: dict[str, str | None] = {}  # by the game, in a replay

    def declare(self) -> None:
        kind = type(os.environ)
        reading = Source(
            "os.environ",
            when=_is_recorded,
            key=self._key,
            save=self._save,
            load=self._load,
            spare=self._spare,
            look=self._look,
            holds=_HOLDS,
        )
        gate.declare(kind, "__getitem__", reading)
        gate.declare(kind, "__iter__", self._of_all("the variables' names", _save_names, _load_names))
        gate.declare(kind, "__len__", self._of_all("the number of variables"))
        gate.declare(kind, "__repr__", self._of_all("all variables", self._save, self._load_text))
        for owner, name in ((kind, "__setitem__"), (kind, "__delitem__"), (os, "putenv"), (os, "unsetenv")):
            change = self._change if owner is kind else _change_for_native_code
            source = Source(f"environment {name}", key=_name_in, load=change, spare=change, look=change)
            gate.declare(owner, name, source)

    def _of_all(self, name: str, save: Call | None = None, load: Call | None = None) -> Source:
        def key(environ: object) -> object:
            return None if self._changed and is_looking() else environ is os.environ  # it may be out of date

        return Source(name, key=key, save=save, load=load, holds=_HOLDS)

    def _key(self, environ: object, name: Any) -> object:
        text = plain_text(name)
        return None if text in self._changed else (isinstance(name, str), text)

    def _save(self, value: str | bytes, environ: object, name: Any = "") -> bytes:
        return b"" if os.fsdecode(name) == _INVITATION else self._secrets.hide(os.fsencode(value))

    def _load(self, data: bytes, call: Call, environ: Any, name: Any) -> Any:
        value = self._secrets.restore(data)
        return os.fsdecode(value) if isinstance(name, str) else value

    def _load_text(self, data: bytes, call: Call, environ: object) -> Any:
        return self._load(data, call, environ, "")

    def _spare(self, last: object, call: Call, environ: object, name: Any) -> Any:
        if os.fsdecode(name) not in self._changed:
            return call(environ, name)
        if (value := self._changed[os.fsdecode(name)]) is None:
            raise KeyError(name)
        return value if isinstance(name, str) else os.fsencode(value)

    def _look(self, last: object, call: Call, environ: object, name: Any) -> Any:
        if os.fsdecode(name) not in self._changed:
            refuse(f"the environment variable {os.fsdecode(name)}", ", which the game has not read")
        return self._spare(last, call, environ, name)

    def _change(self, data: object, call: Call, environ: object, name: Any, *value: Any) -> None:
        self._changed[os.fsdecode(name)] = os.fsdecode(*value) if value else None
        if os.fsdecode(name) not in _DEVICES:
            with suppress(KeyError):  # only the recorded run had it
                call(environ, name, *value)


def _is_recorded(environ: object, name: Any) -> bool:
    return os.fsdecode(name) not in _DEVICES or not _is_engines(sys._getframe(1))


def _is_engines(frame: FrameType | None) -> bool:
    while frame and (is_agent_frame(frame) or frame.f_globals.get("__name__") in ("os", "collections.abc")):
        frame = frame.f_back
    return bool(frame) and str(frame and frame.f_globals.get("__name__")).partition(".")[0] in _ENGINES


def _save_names(names: object, environ: Any) -> list[Any]:
    return list(environ)


def _load_names(names: list[Any], call: Call, environ: object) -> Iterator[Any]:
    yield from names


def _name_in(*args: Any) -> str:
    return plain_text(args[1] if isinstance(args[0], type(os.environ)) else args[0])


def _change_for_native_code(data: object, call: Call, name: Any, *value: Any) -> None:
    if os.fsdecode(name) not in _DEVICES:
        call(name, *value)
