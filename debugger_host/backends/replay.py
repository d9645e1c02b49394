"""A replay's process."""

import os
import subprocess
import tempfile

from ...recording.outcome import Outcome, read_outcome
from ...recording.reader import Recording
from .launch import agent_script


def play_unseen(recording: Recording, python: str) -> Outcome:
    header = recording.header
    with tempfile.TemporaryDirectory(prefix="hitstop-") as folder:
        flags = ["+replayfile", os.path.abspath(recording.name), "+replayfolder", folder]
        seed = {"PYTHONHASHSEED": str(header.hash_seed), "HITSTOP_FORMER_HASH_SEED": "unset"}
        ended = subprocess.run(
            [python, *header.python_options, agent_script(), *header.arguments, *flags],
            cwd=header.cwd,
            env=os.environ | seed,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        return read_outcome(folder) or Outcome(False, 0, f"the replay ended with code {ended.returncode}")
