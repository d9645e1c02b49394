"""Sound. A replay opens no device, so its sounds are the recorded numbers with nothing behind them."""

import re
from functools import partial
from typing import Any

from ...kit import CffiLibrary, Nature, Source, gate
from ..frames import Call

_ABOUT_SOUND = re.compile(r"^(?!rl|gl|Gui)[A-Z].*(Sound|Music|Audio|MasterVolume)")
_LOADED = {"Sound": "Sound", "Music": "Music", "Audio": "AudioStream"}
_PARTS = ["frameCount", "looping", "ctxType", "sampleRate", "sampleSize", "channels"]


def loaders(library: CffiLibrary) -> list[str]:
    return [name for name in _functions(library) if name.startswith("Load")]


def _functions(library: CffiLibrary) -> list[str]:
    return [name for name, it in vars(library.plain).items() if callable(it) and _ABOUT_SOUND.match(name)]


def declare(library: CffiLibrary) -> None:
    for name in _functions(library):
        if name.endswith(("Callback", "Processor")):
            library.refuse(name, "raylib's {} runs the game's code on a thread of its own")
        elif name.startswith("Load"):
            make = partial(_make, library.ffi, _LOADED[name[4:9]])
            source = Source(
                f"raylib.{name}", Nature.STREAM, save=_save, load=make, spare=partial(_spare, make)
            )
            gate.declare(library.functions, name, source)
        elif name.startswith(("Is", "Get")):
            library.declare_getters(name)
        elif gate.is_replay:
            gate.patcher.stand_in(library.functions, name, lambda *args: None)


def _save(value: Any, /, *args: object) -> dict[str, Any]:
    numbers = {name: getattr(value, name) for name in _PARTS if hasattr(value, name)}
    return numbers | {"stream": _save(value.stream)} if hasattr(value, "stream") else numbers


def _make(ffi: Any, kind: str, numbers: dict[str, Any], call: Call, /, *args: object) -> Any:
    return ffi.new(f"{kind} *", numbers)[0]


def _spare(make: Call, last: object, call: Call, /, *args: object) -> Any:
    return make({}, call)
