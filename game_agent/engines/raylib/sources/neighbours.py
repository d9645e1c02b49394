"""The files that a model, a font or a style names. raylib looks for them beside it, in native code."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from ...kit import CffiLibrary, InAgent, explain, gate

_URI = rb'"uri"\s*:\s*"(?!data:)([^"]+)"'
_NAMING = {  # by a file's ending, how it names another
    b".obj": rb"mtllib[ \t]+([^\r\n]*\S)",
    b".mtl": rb"(?m)^[ \t]*(?:map_\w+|bump|disp)[ \t]+([^\r\n]*\S)",
    b".gltf": _URI,
    b".glb": _URI,
    b".iqm": rb"(?i)(?<=\0)([ -~]+\.(?:png|jpe?g|bmp|tga|gif|qoi|dds))\0",
    b".fnt": rb'file="([^"]+)"',
    b".rgs": rb"(?m)^f \d+ (\S+) ([^\r\n]*\S)",
}
_ESCAPE = re.compile(rb"%([0-9A-Fa-f]{2})")
_PACKED = "a texture that an `.m3d` model names, and does not hold, is not recorded: a replay reads today's"
_folders = count()


def place_with_neighbours(library: CffiLibrary, path: bytes) -> bytes:
    """Records them all. The result has the recorded ones beside it."""
    is_material = _ending(path) == b".mtl"  # whose textures raylib looks for in the working folder
    folder = b"" if is_material else os.path.dirname(path)
    places, names = {path: library.place_to_load(path)}, list[bytes]()
    unread = [path]
    while unread:
        naming = unread.pop()
        for name in _names_in(_ending(naming), places[naming]):
            if (neighbour := os.path.join(folder, name)) not in places:
                places[neighbour] = library.place_to_load(neighbour)
                unread.append(neighbour)
                names.append(name)
    if _ending(path) == b".m3d" and (gate.is_replay or gate.is_catching_up):
        explain(_PACKED)
    with InAgent():
        if all(place == it or _contents(place) == _contents(it) for it, place in places.items()):
            return path
        if not names:
            return places[path]
        if gate.tape and (is_material or any(map(os.path.isabs, names))):
            gate.tape.give_up(f"{os.fsdecode(path)} or a file that it names has changed since the recording")
        return _gather(places)[path]


def _ending(path: bytes) -> bytes:
    return os.path.splitext(path)[1].lower()


def _contents(place: bytes) -> bytes | None:
    with suppress(OSError, ValueError), InAgent(), open(place, "rb") as file:
        return file.read()
    return None


def _names_in(ending: bytes, place: bytes) -> Iterator[bytes]:
    if pattern := _NAMING.get(ending):
        for found in re.finditer(pattern, _contents(place) or b""):
            for name in found.groups():
                yield name
                yield _ESCAPE.sub(lambda it: bytes.fromhex(it[1].decode()), name)  # as glTF has a space


def _gather(places: dict[bytes, bytes]) -> dict[bytes, bytes]:
    """Copies, which lie to each other as the game's files did."""
    root, copies = os.fsencode(os.path.join(gate.folder, f"neighbours-{os.getpid()}-{next(_folders)}")), {}
    for path, place in places.items():
        copy = copies[path] = root + os.path.splitdrive(os.path.abspath(path))[1]
        if (contents := _contents(place)) is not None:
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            with open(copy, "wb") as file:
                file.write(contents)
    return copies
