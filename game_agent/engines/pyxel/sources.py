"""What a game gets from Pyxel besides its turns: chance, the place of a sound, and files."""

import os
from collections.abc import Callable
from functools import partial
from threading import get_ident, local
from typing import Any

from ..kit import (
    EngineServices,
    Nature,
    Patcher,
    Source,
    as_game,
    calling_frame,
    declare_file,
    gate,
    intercept,
    make_new_patchable,
    nothing,
    real_call,
)
from .loop import Loop

_Call = Callable[..., Any]
_HEADLESS = 8  # its place among the arguments of `init`
_SETTINGS = {"SDL_AUDIODRIVER": "dummy", "SDL_NO_SIGNAL_HANDLERS": "1"}
_LOADERS = {  # each with the place of its file's name
    "load": 0,
    "Image.from_image": 0,
    "Image.load": 3,
    "Tilemap.from_tmx": 0,
    "Tilemap.load": 3,
    "Sound.pcm": 1,
}
_SAVERS = {  # each with what it adds to a name that lacks it
    "save": "",
    "screenshot": ".png",
    "screencast": ".gif",
    "Image.save": ".png",
    "Sound.save": ".wav",
    "Music.save": ".wav",
}
_SEED = Source("pyxel.seed", Nature.STREAM, look=real_call)
FRESH = "fresh chance for Pyxel"


def declare(pyxel: Any, native: Any, services: EngineServices, loop: Loop) -> None:
    gate.patcher.audit("compile", loop.on_compile)
    intercept(pyxel, "init", _init)
    intercept(pyxel, "reset", lambda reset: native.quit() if gate.is_fed or gate.is_replay else reset())
    _declare_chance(pyxel, native, services)
    _declare_files(pyxel)
    _declare_palettes(pyxel, native.colors)
    gate.declare(pyxel, "play_pos", Source("pyxel.play_pos", about=lambda ch: int(ch)))
    gate.declare(pyxel.Channel, "play_pos", Source("pyxel.Channel.play_pos"))
    gate.declare(pyxel, "_pid_exists", Source("pyxel._pid_exists"))
    folder = Source(
        "pyxel.user_data_dir",
        key=lambda vendor_name, app_name: (vendor_name, app_name),
        spare=lambda *_, **__: os.path.join(gate.folder, ""),
        holds="the names of files",
    )
    gate.declare(pyxel, "user_data_dir", folder)


def _find(pyxel: Any, path: str) -> tuple[Any, str]:
    kind, _, name = path.rpartition(".")
    return getattr(pyxel, kind) if kind else pyxel, name


def _init(init: _Call, /, *args: Any, **kwargs: Any) -> None:
    """It enters the folder of its caller, which would now be ours."""
    if gate.is_replay:
        args, kwargs = args[:_HEADLESS], kwargs | {"headless": True}
        for setting in _SETTINGS.items():
            os.putenv(*setting)
    caller, thread, meanwhile = calling_frame(), get_ident(), Patcher()
    meanwhile.wrap(os, "chdir", lambda chdir, /, *to, **named: get_ident() == thread or chdir(*to, **named))
    try:
        gate.unrecorded(init, *args, **kwargs)
    finally:
        meanwhile.undo()
    as_game(os.chdir, os.path.dirname(caller.f_code.co_filename) or ".")


def new_seed() -> int:
    return int.from_bytes(os.urandom(4))


def _declare_chance(pyxel: Any, native: Any, services: EngineServices) -> None:
    """Each thread has its own generator and its own noise, and Pyxel would seed them from the system."""
    seeded = local()

    def seed() -> None:
        seeded.is_done = True
        native.rseed(gate.read(_SEED, new_seed))
        native.nseed(gate.read(_SEED, new_seed))

    def seed_first(plain: _Call, /, *args: Any, **kwargs: Any) -> Any:
        if not vars(seeded) and not gate.is_aside:
            seed()
        return plain(*args, **kwargs)

    def follow_threads() -> None:
        for name in ("rseed", "rndi", "rndf", "nseed", "noise"):
            intercept(pyxel, name, seed_first)
        gate.patcher.catch_up_in(pyxel.pyxel_binding)
        gate.patcher.catch_up(services.game_modules)

    seed()
    gate.callbacks[FRESH] = native.rseed
    if gate.has_threads:
        follow_threads()
    else:
        gate.patcher.listen(gate.threads_begin, follow_threads)


def _declare_files(pyxel: Any) -> None:
    for path, position in _LOADERS.items():
        declare_file(*_find(pyxel, path), position, "filename")
    make_new_patchable(pyxel.Font)
    declare_file(pyxel.Font, "__new__", 1, "filename")
    for path, ending in _SAVERS.items():
        position = int("." in path)
        declare_file(
            *_find(pyxel, path), position, "filename", saves=True, find=partial(_with_ending, ending)
        )
    declare_file(pyxel, "save_pal", 0, "filename", saves=True, find=_palette_of)
    elsewhere: dict[str, _Call] = {  # these write where no argument says
        "screenshot": _is_unnamed,
        "screencast": _is_unnamed,
        "Sound.save": _runs_ffmpeg,
        "Music.save": _runs_ffmpeg,
    }
    for path, when in elsewhere.items():
        source = Source(f"pyxel.{path}, elsewhere", Nature.EFFECT, when=when, spare=nothing)
        gate.declare(*_find(pyxel, path), source)


def _with_ending(ending: str, name: object) -> str:
    if not isinstance(name, str):
        return ""
    return name if name.lower().endswith(ending) else name + ending


def _palette_of(name: object) -> str:
    if not isinstance(name, str):
        return ""
    return name.removesuffix(name[-7:]) + ".pyxpal" if name.lower().endswith(".pyxres") else name


def _is_unnamed(filename: object = None, scale: object = None) -> bool:
    return filename is None


def _runs_ffmpeg(sound: object, filename: object, sec: object, ffmpeg: object = None) -> bool:
    return bool(ffmpeg)


def _declare_palettes(pyxel: Any, colors: Any) -> None:
    """`load` also takes a palette from beside its file, if there is one. So the colours are the reading."""

    def restore(recorded: list[int], /, *args: object, **kwargs: object) -> None:
        colors[:] = recorded

    def source(name: str) -> Source:
        return Source(name, Nature.STREAM, save=lambda *_, **__: list(colors), load=restore, look=real_call)

    def load(plain: _Call, /, *args: Any, **kwargs: Any) -> None:
        as_game(plain, *args, **kwargs)
        gate.read(loaded, nothing)

    loaded = source("pyxel.colors")
    intercept(pyxel, "load", load)
    gate.declare(pyxel, "load_pal", source("pyxel.load_pal"))
