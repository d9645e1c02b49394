"""The frames that a plain run would not have, and that a tracer of the game's must not hear of."""

import sys
from threading import get_ident
from types import FrameType

from ..runtime.patcher import replaced_functions
from ..runtime.threads import in_agent, is_agent_frame
from .entries import is_in_trigger

_HELPERS = frozenset((*sys.stdlib_module_names, "hitstop", "msgpack"))
_RUN_THE_GAME = ("call_original", "as_game", "_run_found")


def is_unseen(frame: FrameType) -> bool:
    return is_agent_frame(frame) or get_ident() in in_agent or _helps_us(frame) or is_in_trigger(frame)


def _helps_us(frame: FrameType) -> bool:
    """A stand-in calls the function that it replaces for the game, and other libraries for itself."""
    while _is_helper(frame) and (caller := frame.f_back):
        if is_agent_frame(caller):
            is_original = frame.f_code.co_qualname in replaced_functions
            return not is_original and caller.f_code.co_name not in _RUN_THE_GAME
        frame = caller
    return False


def _is_helper(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package in _HELPERS or package.startswith("namedtuple_")
