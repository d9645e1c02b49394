"""A digest of what the game's own code has printed or given to `os.write`.

A value may show nowhere else. The gate looks through this module's frames, as through its own.
"""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from io import TextIOWrapper
from itertools import islice
from threading import get_ident
from types import FrameType
from typing import Any
from zlib import crc32

from ....runtime.game_modules import GameModules
from ....runtime.threads import hide_our_frames, in_agent, stack_of
from ....world.gate import gate
from ....world.ticks import ticks

# A traceback differs in an exact replay, whose errors from outside come from the recording.
SIGNS_OF_REMARKS = ("Traceback (most recent", "Exception ignored", '  File "')
REMARKERS = ("logging", "traceback", "warnings", "_py_warnings")  # what they write is about the process
_REMARK = re.compile("|".join(map(re.escape, SIGNS_OF_REMARKS)))
_MAYBE_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}|[0-9]{12,16}")  # in a default `repr`, or a thread's ident
_PATH = re.compile(r"(?<![\w.])(?:[A-Za-z]:)?[/\\][^\s/\\]+[/\\].*")  # with the rest of its line
_MOST_CALLERS = 8
_MOST_BYTES = 4096  # of one `os.write`


class Printed:
    def __init__(self, game_modules: GameModules) -> None:
        self.digest = 0  # a sum, because threads may print in another order
        self.name = "what it has printed"
        self._is_games = game_modules.has_namespace
        self._remarking: dict[int, object] = {}  # by lane: the place that is printing a traceback

    def listen(self) -> None:
        for stream, is_for_errors in ((sys.__stdout__, False), (sys.__stderr__, True)):
            if type(stream) is TextIOWrapper:
                gate.patcher.stand_in(
                    stream, "write", self._around(stream.write, partial(self._hear, is_for_errors))
                )
        for name in ("write", "pwrite"):
            if hasattr(os, name):
                gate.patcher.stand_in(os, name, self._around(getattr(os, name), self._hear_bytes))

    def _around(self, plain: Callable[..., int], hear: Callable[..., None]) -> Callable[..., int]:
        getframe, gate_ = sys._getframe, gate  # as globals they would be gone at shutdown

        def write(*args: Any, **kwargs: object) -> int:
            try:
                count = plain(*args, **kwargs)
            except BaseException as error:
                if gate_.tape:
                    hide_our_frames(error)
                raise
            if gate_.tape and (caller := getframe().f_back):
                is_games = self._is_games(caller.f_globals) and get_ident() not in in_agent
                if is_games and (lane := gate_.lane_behind(caller)):
                    hear(caller, lane.number, *args)
            return count

        return write

    def _hear(self, is_for_errors: bool, caller: FrameType, lane: int, text: str) -> None:
        if type(text) is str and not self._is_in_traceback(text, caller, lane):
            self._add(text, caller, is_for_errors)

    def _hear_bytes(self, caller: FrameType, lane: int, number: int, data: Any, *offset: int) -> None:
        """It may be a log, so it counts as standard error does."""
        if type(data) in (bytes, bytearray):
            self.name = "what it has printed or given to `os.write`"
            self._hear(True, caller, lane, data[:_MOST_BYTES].decode("latin-1"))

    def _is_in_traceback(self, text: str, caller: FrameType, lane: int) -> bool:
        """Python prints one in pieces, from whatever line of the game's is running."""
        if _REMARK.search(text):
            self._remarking[lane] = _place_of(caller)
        elif lane in self._remarking and self._remarking[lane] != _place_of(caller):
            del self._remarking[lane]
        return lane in self._remarking

    def _add(self, text: str, caller: FrameType, is_for_errors: bool) -> None:
        if is_for_errors:
            if sys.stderr is not sys.__stderr__ or _is_remark(caller):  # a stand-in passes on anyone's text
                return
            text = _PATH.sub("", text)
        added = crc32(_MAYBE_ADDRESS.sub(_unless_address, text).encode(errors="replace"))
        self.digest += added


def _place_of(frame: FrameType) -> object:
    return ticks.count, frame.f_globals.get("__name__"), frame.f_lineno


def _is_remark(caller: FrameType) -> bool:
    """The game may have its own handler for logs or warnings."""
    frames = islice(stack_of(caller), _MOST_CALLERS)
    return any(frame.f_globals.get("__name__") in REMARKERS for frame in frames)


def _unless_address(match: re.Match[str]) -> str:
    return "" if (text := match[0]).startswith("0x") or int(text) in gate.idents else text
