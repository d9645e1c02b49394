"""The libraries whose native code is known, and those of its functions that have an effect but no source."""

from collections.abc import Iterator

from .effects import FILES, NETWORK, SIGNALS, SOUND

OUR_LIBRARIES = ("hitstop", "_cffi_backend", "cryptography", "enet", "msgpack")  # loaded before the game
WITH_WINDOWS = (  # or at least with a connection to the display
    *("pygame", "pyglet", "arcade", "panda3d", "screeninfo", "OpenGL", "glcontext", "_tkinter"),
    *("pgzero", "ursina", "raylib", "pyray", "pyxel", "tcod", "kivy"),
)
KNOWN = (
    *OUR_LIBRARIES,
    *WITH_WINDOWS,
    *("numpy", "scipy", "PIL", "psutil", "pymunk", "OpenGL_accelerate", "moderngl"),
)
_DOORS = {
    ("enet", NETWORK): "Host.connect Host.service Host.flush Socket.send",
    ("ossaudiodev", SOUND): "open openmixer",
    ("psutil._psutil_windows", SIGNALS): "proc_kill proc_suspend_or_resume",
    ("scipy.io._fast_matrix_market._fmm_core", FILES): "open_write_file",
    ("panda3d.core", NETWORK): (
        "Socket_TCP.__init__ Socket_TCP_Listen.__init__ Socket_UDP.__init__ Socket_UDP_Incoming.__init__ "
        "Socket_UDP_Outgoing.__init__ PStatClient.connect PStatClient.client_connect"
    ),
    ("panda3d.core", FILES): (
        "OFileStream.__init__ FileStream.__init__ MultiplexStream.add_file DatagramOutputFile.open "
        "Filename.open_write Filename.open_append Filename.open_read_write Filename.open_read_append "
        "Multifile.open_write Multifile.open_read_write Multifile.extract_subfile Extractor.set_extract_dir "
        "VirtualFileSystem.create_file VirtualFileSystem.open_append_file "
        "VirtualFileSystem.open_read_write_file VirtualFileSystem.open_read_append_file "
        "BamFile.open_write PfmFile.write RecorderController.begin_record ParametricCurve.write_egg "
        "ParametricCurveCollection.write_egg DownloadDb.write_client_db DownloadDb.write_server_db "
        "compress_file decompress_file encrypt_file decrypt_file print_xml_to_file"
    ),
    ("panda3d.direct", NETWORK): "CConnectionRepository.try_connect_net CConnectionRepository.connect_native",
    ("panda3d.direct", FILES): "DCFile.write",
    ("panda3d.egg", FILES): "EggData.write_egg save_egg_file",
}


def doors() -> Iterator[tuple[str, str, set[str]]]:
    """A module, an effect, and the doors to that in each of Panda3D's two spellings."""
    for (module, effect), names in _DOORS.items():
        yield module, effect, {*names.split(), *map(_in_camel_case, names.split())}


def _in_camel_case(door: str) -> str:
    first, *rest = door.split("_")
    return door if door.endswith("__") else first + "".join(map(str.capitalize, rest))
