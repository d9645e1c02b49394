"""What the game saves through numpy and Pillow, which write from native code."""

from functools import partial
from typing import Any

from ....engines.registry import engines
from ....runtime.game_modules import GameModules
from ....world.sources.files.savers import declare_saver
from ....world.sources.kinds import after_library
from .bulk import has_no_padding
from .unfilled import unfilled


def check_saves(game_modules: GameModules) -> None:
    after_library("numpy", partial(_declare_numpy, game_modules))
    after_library("PIL.Image", lambda module: declare_saver(module.Image, "save", _of_image))


def _declare_numpy(game_modules: GameModules, numpy: Any) -> None:
    def of_arrays(*args: Any, **kwargs: Any) -> bytes | None:
        if unfilled.is_possible(game_modules):
            return None
        arrays = [it for it in (*args, *kwargs.values()) if type(it) is numpy.ndarray and has_no_padding(it)]
        return b"".join(it.tobytes() for it in arrays if not (engines.installed and _is_picture(it)))

    for name in ("save", "savez", "savez_compressed", "savetxt"):
        declare_saver(numpy, name, of_arrays)
    declare_saver(numpy.ndarray, "tofile", of_arrays)


def _is_picture(array: Any) -> bool:
    return bool(array.ndim == 3 and array.itemsize == 1)


def _of_image(image: Any, /, *args: object, **kwargs: object) -> bytes | None:
    """Beside an engine it may be a screenshot, and only the engine knows whether its pixels have to match."""
    return None if engines.installed else bytes(image.tobytes())
