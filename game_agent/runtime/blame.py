"""A warning names its function's caller, and behind a stand-in that is a frame of ours.

So ours pass a filter of their own, and are then given again from the game's line, where its filters decide.
"""

import re
import sys
import warnings
from functools import partial
from threading import get_ident
from types import FrameType
from typing import Any

from . import hidden_filters
from .patcher import Patcher
from .threads import hide_our_frames, in_agent, is_agent_frame

_OURS = hidden_filters.OwnFilter(("always", None, Warning, re.compile(r"hitstop\.game_agent\."), 0))
_NOBODY = "hitstop"
_SEEN = "__warningregistry__"


def pass_on_warnings(patcher: Patcher) -> None:
    module: Any = warnings
    plain_show = module._showwarnmsg

    def show(warning: warnings.WarningMessage) -> None:
        try:
            frame = sys._getframe().f_back
            while frame and frame.f_code.co_filename != warning.filename:
                frame = frame.f_back
            if frame and is_agent_frame(frame):
                _warn_again(warning, frame)
            else:
                plain_show(warning)
        except BaseException as error:
            hide_our_frames(error)
            raise

    patcher.stand_in(warnings, "_showwarnmsg", show)
    hidden_filters.add(_OURS)
    patcher.on_undo(partial(hidden_filters.remove, _OURS))


def _warn_again(warning: warnings.WarningMessage, ours: FrameType) -> None:
    ours.f_globals.pop(_SEEN, None)  # this one line stands for many of the game's
    frame: FrameType | None = ours
    while frame and is_agent_frame(frame):
        frame = frame.f_back
    if not frame or get_ident() in in_agent:
        warnings.warn_explicit(warning.message, warning.category, _NOBODY, 0, _NOBODY, source=warning.source)
        return
    warnings.warn_explicit(
        warning.message,
        warning.category,
        frame.f_code.co_filename,
        frame.f_lineno,
        frame.f_globals.get("__name__", "<string>"),
        frame.f_globals.setdefault(_SEEN, {}),
        source=warning.source,
    )
