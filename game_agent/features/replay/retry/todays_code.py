"""Finds the script of a recorded run in today's project, for a retry, and tells if its code is edited."""

import os
from contextlib import closing, suppress

from .....protocol.errors import LocalError
from .....recording.reader import Recording, open_recording
from ....world.sources.files.places import Move
from ....world.sources.secrets import Secrets
from ..surroundings.code_recorder import SOURCES_NOTE


def enter_project(recording_path: str, target: str, *, as_module: bool) -> str:
    """Goes to the folder that the game ran in, or to what has become of it. Returns the target from there."""
    with closing(open_recording(recording_path)) as recording:
        header, here = recording.header, os.getcwd()
    if as_module or here == header.cwd:
        return target
    path = Move(header, here, header.root).todays(os.path.join(header.cwd, target))
    root = path if os.path.isdir(path) else os.path.dirname(os.path.realpath(path))
    with suppress(OSError):
        os.chdir(Move(header, here, root).as_now(header.cwd))
    return target if os.path.abspath(target) == os.path.abspath(path) else path


def is_edited(recording: Recording, move: Move) -> bool:
    secrets = Secrets.of_today()
    try:
        for rows in recording.notes[SOURCES_NOTE]:
            for path, digest in rows:
                with open(move.as_now(path), "rb") as file:
                    if file.read() != secrets.restore(recording.blob(digest)):
                        return True
    except (OSError, LocalError):
        return True
    return False
