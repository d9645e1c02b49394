"""A replay's last line of defence: the kernel lets not even native code have an effect."""

import os
import sys

from ..runtime.cpython.confinement import change_files_only_in
from ..runtime.flags import Flags
from ..runtime.project import Project
from ..runtime.settings import settings
from ..world.gate import gate

if sys.platform == "linux":
    from ..features.replay.native.supervisor import start_supervisor

_BUS = "DBUS_SESSION_BUS_ADDRESS"


def confine(flags: Flags, project: Project) -> None:
    """A fork's folder is beside its checkpoint's. Graphics drivers need their devices and caches."""
    own = os.path.dirname(os.path.realpath(flags.replay_folder)) if flags.is_spawned else flags.replay_folder
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    shaders = os.environ.get("MESA_SHADER_CACHE_DIR", caches)
    gate.is_confined = change_files_only_in([own, caches, shaders, "/dev", "/proc"])
    if sys.platform == "linux" and gate.is_confined:
        if _BUS not in os.environ:  # or SDL would start a bus
            os.putenv(_BUS, "disabled:")
        settings.load(project.root)  # for the supervisor, which reads `allow-native`
        start_supervisor([own, caches, shaders])
