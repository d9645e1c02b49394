"""Panda's loaders and savers, which open their files from C++."""

import os
from functools import partial
from typing import Any

from ..kit import Nature, Source, declare_file, gate
from .sources.natives import spellings

# Each with its class, and the place of the file among its arguments.
_LOADERS = (
    ("Loader", "load_sync", 1),
    ("Loader", "make_async_request", 1),
    ("ModelPool", "load_model", 0),
    ("TexturePool", "load_texture", 0),
    ("FontPool", "load_font", 0),
    ("Shader", "load", 0),
)
_READERS = (  # these do not search the model path
    ("PNMImage", "read", 1),
    ("Texture", "read", 1),
    ("VirtualFileSystem", "read_file", 1),
    ("VirtualFileSystem", "open_read_file", 1),
)
_SAVERS = (
    ("Loader", "save_sync", 1),
    ("Loader", "make_async_save_request", 1),
    ("NodePath", "write_bam_file", 1),
    ("PNMImage", "write", 1),
    ("Texture", "write", 1),
    ("GraphicsOutput", "save_screenshot", 1),
    ("DisplayRegion", "save_screenshot", 1),
    ("VirtualFileSystem", "write_file", 1),
    ("VirtualFileSystem", "open_write_file", 1),
)
_CHANGES = {
    "Filename": ("unlink", "rename_to", "copy_to", "touch", "make_dir", "mkdir", "rmdir"),
    "VirtualFileSystem": ("delete_file", "rename_file", "copy_file", "make_directory", "make_directory_full"),
}
_ENDINGS = ("", ".pz", ".egg", ".egg.pz", ".bam", ".bam.pz")  # a loader tries these


def declare_files(core: Any) -> None:
    def spell(path: str) -> Any:
        return core.Filename.fromOsSpecific(path)

    for table, find in ((_LOADERS, _search), (_READERS, _path_of), (_SAVERS, _path_of)):
        for kind, name, position in table:
            way = (lambda path: spell(path).getFullpath()) if kind == "FontPool" else spell
            details: Any = {"saves": table is _SAVERS, "find": partial(find, core), "spell": way}
            for each in spellings(name):
                declare_file(getattr(core, kind), each, position, "filename", **details)
    for kind, names in _CHANGES.items():
        for name in names:
            for each in spellings(name):
                gate.declare(getattr(core, kind), each, Source(f"{kind}.{name}", Nature.EFFECT))
    _declare_screenshot_names(core)
    if gate.is_replay:
        core.loadPrcFileData("hitstop", "model-cache-dir")
        core.BamCache.getGlobalPtr()  # it reads that setting once, and then has no folder to write to


def _declare_screenshot_names(core: Any) -> None:
    """They hold the date."""
    details: Any = {
        "save": lambda name, *args, **kwargs: name.getFullpath(),
        "load": lambda name, *args, **kwargs: core.Filename(name),
    }
    naming = Source("the name of a screenshot", Nature.STREAM, **details)
    saving = Source("a screenshot", Nature.EFFECT, spare=lambda *args, **kwargs: core.Filename(), **details)
    for kind in (core.GraphicsOutput, core.DisplayRegion):
        for name in spellings("make_screenshot_filename"):
            gate.patcher.replace(kind, name, staticmethod(gate.through(naming, getattr(kind, name))))
        for name in spellings("save_screenshot_default"):
            gate.declare(kind, name, saving)


def _path_of(core: Any, given: object) -> str:
    """Empty for a stream, or whatever else names no file."""
    if not isinstance(given, str | os.PathLike):
        return ""
    return str(core.Filename(given).toOsSpecific())


def _search(core: Any, given: object) -> str:
    if not (path := _path_of(core, given)):
        return ""
    folders = [*(it.toOsSpecific() for it in core.getModelPath().getDirectories()), ""]
    places = (os.path.join(folder, path) + ending for ending in _ENDINGS for folder in folders)
    return next((place for place in places if os.path.isfile(place)), path)
