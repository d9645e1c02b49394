"""Why a game has vanished: the host, or another game, may have ended it."""

from collections import deque

from ...protocol.messages.session import Terminating
from ...protocol.wire import HEARTBEAT_SECONDS
from ..text import safe_line
from .game import Game

ENDED_BY_HOST = "was ended by the host"
_MOST_TERMINATIONS = 256


class Endings:
    """The news can come before that game has joined."""

    def __init__(self) -> None:
        self.killed_launches: set[str] = set()  # their tokens
        self._terminations: deque[tuple[Game, Terminating]] = deque(maxlen=_MOST_TERMINATIONS)

    def on_terminating(self, sender: Game, news: Terminating) -> None:
        self._terminations.append((sender, news))

    def cause_of(self, game: Game) -> str:
        """Empty if none is known."""
        for sender, news in reversed(self._terminations):
            if game.backend.is_process(sender.backend.remote.address, news.pid):
                return safe_line(f"was ended by {sender.info.name}, with {news.means}")
        return ENDED_BY_HOST if game.info.launch in self.killed_launches else ""


def may_yet_hear_cause(game: Game, games: list[Game]) -> bool:
    """Another game may have ended it, and has not been heard since."""
    seconds_gone = game.backend.remote.silence - HEARTBEAT_SECONDS  # at least
    others = (each.backend for each in games if each.is_live and not each.is_silent)
    return any(each.remote.silence > seconds_gone and not each.how_it_vanished("") for each in others)
