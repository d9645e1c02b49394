"""pygame's loaders and savers, which open their files from C."""

import sys
from functools import partial

from ..kit import declare_file, declare_saver, gate
from .frames import Frames


def declare_files(frames: Frames) -> None:
    gate.patcher.after_import("pygame.image", partial(_declare_images, frames))
    for module in ("pygame.font", "pygame._freetype"):
        gate.patcher.after_import(module, _declare_fonts)
    gate.patcher.after_import("pygame.mixer", _declare_sounds)


def _declare_images(frames: Frames, image: object) -> None:
    for name in ("load", "load_basic", "load_extended", "load_sized_svg", "load_animation"):
        declare_file(image, name, 0, "file")
    for name in ("save", "save_extended"):
        declare_file(image, name, 1, "file", saves=True)
        declare_saver(image, name, frames.saved_pixels)


def _declare_fonts(module: object) -> None:
    keyword = "filename" if module is sys.modules.get("pygame.font") else "file"
    declare_file(vars(module)["Font"], "__init__", 1, keyword)


def _declare_sounds(mixer: object) -> None:
    declare_file(vars(mixer)["Sound"], "__init__", 1, "file")
    for name in ("load", "queue"):
        declare_file(vars(mixer)["music"], name, 0, "filename")
