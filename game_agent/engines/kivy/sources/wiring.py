"""Declares each part's sources once the game has imported that part of Kivy."""

import sys
from functools import partial
from typing import Any

from ...kit import (
    NOTHING,
    Patcher,
    Source,
    as_game,
    declare_after_import,
    declare_file,
    gate,
    give_up,
    intercept,
    nothing,
    really,
)
from ..clock import GameTime
from ..devices import device_of, waiting_keys_of
from ..sdl import MIXER, NATIVE, PROVIDER, Call
from . import sound, window
from .doors import loaded_from

_CLIPBOARDS = ("sdl2", "winctypes", "nspaste", "gtk3", "dbusklipper", "xclip", "xsel")
_UNRECORDED = {
    ("kivy.core.video", "VideoBase"): "a video",
    ("kivy.core.camera", "CameraBase"): "a camera",
    ("kivy.core.spelling", "SpellingBase"): "a spelling checker",
}


def declare(time: GameTime) -> None:
    if gate.is_replay:
        sys.modules["kivy"].kivy_options["window"] = ["sdl2"]  # another would show itself
    declare_after_import("kivy.clock", partial(_declare_clock, time))
    declare_after_import("kivy.base", _declare_loop)
    declare_after_import("kivy.uix.widget", _declare_hash)
    declare_after_import(NATIVE, window.declare_native)
    declare_after_import(PROVIDER, window.declare_filter)
    declare_after_import(PROVIDER, window.declare_density)
    declare_after_import("kivy.core.audio", sound.declare_base)
    declare_after_import(MIXER, sound.declare_mixer)
    declare_after_import("kivy.core.image._img_sdl2", _declare_images)
    declare_after_import("kivy.core.text", _declare_fonts)
    for name in _CLIPBOARDS:
        declare_after_import(f"kivy.core.clipboard.clipboard_{name}", _declare_clipboard)
    for (module, kind), what in _UNRECORDED.items():
        declare_after_import(module, partial(_declare_limit, kind, what))


def _declare_clock(time: GameTime, module: Any) -> None:
    """The clock has read the time during its import."""
    clock = module.Clock
    start = Source("kivy.Clock.start", key=nothing)
    time.offset, began = gate.read(start, lambda: [time.offset, clock._start_tick])
    clock._duration_ts0 = clock._start_tick = clock._last_tick = began
    is_ready = Source(
        "kivy.Clock.is_ready",
        save=lambda result, *_: (True, 0) if result[0] else result,  # else with the time to sleep
        spare=lambda *_: (True, 0),
    )
    gate.declare(module.ClockBaseBehavior, "_check_ready", is_ready)


def _declare_hash(module: Any) -> None:
    """A widget's is its `id`, which no replay has again. It is for good, since a hash must never waver."""
    Patcher().replace(module.Widget, "__hash__", lambda widget: object.__hash__(widget))


def _declare_loop(module: Any) -> None:
    intercept(module.EventLoopBase, "set_window", _on_window)
    intercept(module.EventLoopBase, "add_input_provider", _on_provider)


def _on_window(plain: Call, loop: Any, window: object) -> None:
    if type(window).__module__ != PROVIDER:
        give_up(f"Kivy's {type(window).__name__} cannot be recorded, only its window of SDL2")
    as_game(plain, loop, window)


def _on_provider(plain: Call, loop: Any, provider: Any, /, *args: Any, **kwargs: Any) -> None:
    """Kivy opens touch devices unasked. They do no harm until one is touched."""
    if (name := device_of(provider)) and provider not in loop.input_providers:
        for step in ("start", "stop"):
            intercept(provider, step, _run_provider)
        intercept(provider, "update", partial(_read_provider, name, provider))
    as_game(plain, loop, provider, *args, **kwargs)


def _run_provider(step: Call) -> None:
    if not gate.is_replay:
        gate.unrecorded(really, nothing, step)


def _read_provider(name: str, provider: object, update: Call, dispatch_fn: Call) -> None:
    def dispatch(*event: object) -> None:
        if not gate.is_catching_up:
            give_up(f"a touch came through Kivy's {name} provider, which cannot be recorded")
            dispatch_fn(*event)

    if not gate.is_replay:
        if waiting_keys_of(provider):
            give_up(f"a key came through Kivy's {name} provider, which cannot be recorded")
        gate.unrecorded(update, dispatch)


def _declare_images(module: Any) -> None:
    declare_file(module, "load_from_filename")
    declare_file(module, "save", saves=True)


def _declare_fonts(module: Any) -> None:
    places: dict[str, str] = {}
    find = loaded_from("kivy.font")

    def resolve(plain: Call, label: Any) -> None:
        as_game(plain, label)
        if type(path := label.options.get("font_name_r")) is str:
            if path not in places and gate.lane_behind(sys._getframe(1).f_back):
                places[path] = as_game(find, path)
            label.options["font_name_r"] = places.get(path, path)

    intercept(module.LabelBase, "resolve_font_name", resolve)


def _declare_clipboard(module: Any) -> None:
    kind = getattr(module, module.__all__[0])
    for name, otherwise in (("get", ""), ("get_types", []), ("get_cutbuffer", "")):
        spare = partial(_last_or, otherwise)
        gate.declare(kind, name, Source(f"kivy.Clipboard.{name}", spare=spare, holds="the clipboard"))
    for name in ("put", "set_cutbuffer"):
        gate.declare(kind, name, Source(f"kivy.Clipboard.{name}", save=nothing, spare=nothing))


def _last_or(otherwise: object, last: object, /, *args: object, **kwargs: object) -> object:
    return otherwise if last is NOTHING else last


def _declare_limit(kind: str, what: str, module: Any) -> None:
    def start(plain: Call, /, *args: Any, **kwargs: Any) -> None:
        give_up(f"the game uses {what} of Kivy's, which cannot be recorded")
        as_game(plain, *args, **kwargs)

    intercept(getattr(module, kind), "__init__", start)
