"""The files that raylib loads, saves and asks about."""

from functools import partial
from typing import Any

from ...kit import CffiLibrary, Nature, Source, gate
from ..frames import Call
from .neighbours import place_with_neighbours

_LOADS = (
    "LoadFileData LoadFileText LoadImage LoadImageRaw LoadImageAnim LoadTexture LoadFontEx LoadWave "
    "LoadAutomationEventList GuiLoadIcons"
)
_LOADS_WITH_NEIGHBOURS = "LoadModel LoadMaterials LoadModelAnimations LoadFont GuiLoadStyle"
_SAVES = {
    0: "TakeScreenshot SaveFileData SaveFileText",
    1: "ExportImage ExportImageAsCode ExportFontAsCode ExportMesh ExportMeshAsCode ExportWave "
    "ExportWaveAsCode ExportAutomationEventList",
    2: "ExportDataAsCode",
}
_QUESTIONS = (
    "FileExists DirectoryExists IsFileHidden IsPathFile IsPathDirectory GetFileLength GetFileModTime "
    "FileTextFindIndex GetDirectoryFileCount GetDirectoryFileCountEx "
    "GetWorkingDirectory GetApplicationDirectory"
)
_CHANGES = "FileRename FileRemove FileCopy FileMove FileTextReplace MakeDirectory ChangeDirectory"
_NAMES = "the names of files"


def declare(library: CffiLibrary) -> None:
    library.declare_loaders(_LOADS, 0)
    library.declare_loaders("LoadShader", 0, 1)
    library.redirect(_LOADS_WITH_NEIGHBOURS, partial(place_with_neighbours, library), 0)
    for position, names in _SAVES.items():
        library.declare_savers(names, position)
    library.declare_getters(_QUESTIONS, holds=_NAMES)
    library.refuse(_CHANGES, "the game uses raylib's {}, which cannot be recorded, though Python's own can")
    ways: Any = {"save": partial(_save_paths, library.ffi), "load": partial(_load_paths, library)}
    for name in ("LoadDirectoryFiles", "LoadDirectoryFilesEx"):
        gate.declare(library.functions, name, Source(f"raylib.{name}", Nature.STREAM, holds=_NAMES, **ways))


def _save_paths(ffi: Any, files: Any, /, *args: object) -> object:
    return [ffi.string(files.paths[at]) for at in range(files.count)]


def _load_paths(library: CffiLibrary, paths: list[bytes], call: Call, /, *args: object) -> Any:
    """In raylib's own memory, since the game has raylib free it."""
    ffi, allocate = library.ffi, library.plain.MemAlloc
    pointers = ffi.cast("char **", allocate(ffi.sizeof("char *") * len(paths)))
    for at, path in enumerate(paths):
        pointers[at] = allocate(len(path) + 1)
        ffi.memmove(pointers[at], path, len(path))
    return ffi.new("FilePathList *", {"count": len(paths), "paths": pointers})[0]
