"""A retry has no host until it arrives. Then the host ends the old game, and lets the new one join."""

import os
from time import sleep

from .....recording.outcome import FILE_NAME, Outcome
from ....runtime.threads import InAgent
from ..ending import leave_word

_NAP_SECONDS = 0.005


def await_host(folder: str, outcome: Outcome) -> None:
    """The host removes the word of the arrival when it is ready. If it goes away, the keeper ends us."""
    leave_word(folder, outcome)
    with InAgent():
        while os.path.exists(os.path.join(folder, FILE_NAME)):
            sleep(_NAP_SECONDS)
