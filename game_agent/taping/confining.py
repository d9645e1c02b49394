"""A replay's last line of defence: native code, which passes the guard, can change no file of the user's."""

import os

from ..features.replay.past.native_code import tell_of_native_saves
from ..runtime.cpython.confinement import change_files_only_in
from ..runtime.flags import Flags
from ..world.gate import gate


def confine(flags: Flags) -> None:
    """A fork's folder is beside its checkpoint's. Graphics drivers need their devices and caches."""
    own = os.path.dirname(os.path.realpath(flags.replay_folder)) if flags.is_spawned else flags.replay_folder
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    shaders = os.environ.get("MESA_SHADER_CACHE_DIR", caches)
    if not change_files_only_in([own, caches, shaders, "/dev", "/proc"]):
        tell_of_native_saves(gate.patcher, "in each replay on this system")
