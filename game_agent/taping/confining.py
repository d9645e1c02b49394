"""The last line of defence, for a replay and for a retry on its way: the kernel holds native code back."""

import os
import sys
from collections.abc import Callable

from ..runtime.cpython.confinement import change_files_only_in
from ..runtime.flags import Flags
from ..runtime.project import Project
from ..runtime.settings import settings
from ..world.gate import gate

if sys.platform == "linux":
    from ..features.replay.native.escort import start_escort
    from ..features.replay.native.supervisor import start_supervisor

_BUS = "DBUS_SESSION_BUS_ADDRESS"


def confine(flags: Flags, project: Project) -> None:
    """A fork's folder is beside its checkpoint's. Graphics drivers need their devices."""
    own = os.path.dirname(os.path.realpath(flags.replay_folder)) if flags.is_spawned else flags.replay_folder
    gate.is_confined = change_files_only_in([own, *_caches(), "/dev", "/proc"])
    if sys.platform == "linux" and gate.is_confined:
        if _BUS not in os.environ:  # or SDL would start a bus
            os.putenv(_BUS, "disabled:")
        settings.load(project.root)  # for the supervisor, which reads `allow-native`
        start_supervisor([own, *_caches()])


def escort(flags: Flags, project: Project) -> Callable[[], None]:
    """The result ends that."""
    if sys.platform == "linux" and flags.is_rehearsed:
        settings.load(project.root)
        return start_escort(flags.replay_folder, [flags.replay_folder, *_caches()])
    return lambda: None


def _caches() -> tuple[str, str]:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return caches, os.environ.get("MESA_SHADER_CACHE_DIR", caches)
