"""A replay's last line of defence: the kernel lets not even native code change a file of the user's."""

import os

from ..runtime.cpython.confinement import change_files_only_in
from ..runtime.flags import Flags
from ..world.gate import gate


def confine(flags: Flags) -> None:
    """A fork's folder is beside its checkpoint's. Graphics drivers need their devices and caches."""
    own = os.path.dirname(os.path.realpath(flags.replay_folder)) if flags.is_spawned else flags.replay_folder
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    shaders = os.environ.get("MESA_SHADER_CACHE_DIR", caches)
    gate.is_confined = change_files_only_in([own, caches, shaders, "/dev", "/proc"])
