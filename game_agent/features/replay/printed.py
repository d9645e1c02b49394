"""A digest of what the game's own code has printed, since a value may show nowhere else."""

import re
import sys
from collections.abc import Callable
from io import TextIOWrapper
from threading import get_ident
from zlib import crc32

from ...runtime.game_modules import GameModules
from ...runtime.threads import hide_our_frames, in_agent
from ...world.gate import gate

_MAYBE_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}|[0-9]{12,16}")  # in a default `repr`, or a thread's ident


class Printed:
    def __init__(self, game_modules: GameModules) -> None:
        self.digest = 0  # a sum, because threads may print in another order
        self._is_games = game_modules.has_namespace

    def listen(self) -> None:
        """Not to standard error, which is for remarks on the process itself."""
        if type(stream := sys.__stdout__) is TextIOWrapper:
            gate.patcher.stand_in(stream, "write", self._around(stream.write))

    def _around(self, plain: Callable[..., int]) -> Callable[..., int]:
        getframe, gate_ = sys._getframe, gate  # as globals they would be gone at shutdown

        def write(*args: str, **kwargs: object) -> int:
            try:
                count = plain(*args, **kwargs)
            except BaseException as error:
                if gate_.tape:
                    hide_our_frames(error)
                raise
            if gate_.tape and type(text := args[0]) is str and (caller := getframe().f_back):
                is_games = self._is_games(caller.f_globals) and get_ident() not in in_agent
                if is_games and gate_.lane_behind(caller):
                    text = _MAYBE_ADDRESS.sub(_unless_address, text)
                    added = crc32(text.encode(errors="replace"))
                    self.digest += added
            return count

        return write


def _unless_address(match: re.Match[str]) -> str:
    return "" if (text := match[0]).startswith("0x") or int(text) in gate.idents else text
